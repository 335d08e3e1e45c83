import numpy as np

from cuspid.training.grader_thresholds import choose_outline


def test_outlines_are_drawn_where_the_maps_fit_and_only_if_that_was_checked():
    maps = np.linspace(0, 1, 196, dtype=np.float32).reshape(1, 14, 14).repeat(40, axis=0)
    lesions = maps >= 0.3
    assert abs(choose_outline(maps, lesions)["lesion"] - 0.3) <= 0.02
    lesions[5:] = False
    assert choose_outline(maps, lesions) == {}
