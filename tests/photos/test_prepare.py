import numpy as np
import pytest

from cuspid.photos import crop, resize


@pytest.mark.parametrize("size", [(50, 40), (33, 200), (7, 5)])
def test_shrinking_does_not_alias(size):
    stripes = np.zeros((301, 400, 3), np.uint8)
    stripes[:, ::2] = 200
    small = resize(stripes, size)
    assert small.shape == (size[1], size[0], 3)
    assert abs(small.astype(int) - 100).max() < 12


def test_a_crop_at_the_edge_keeps_its_box_in_the_middle():
    white = np.full((100, 200, 3), 255, np.uint8)
    cut = crop(white, (0, 0.2, 0.2, 0.6), margin=0.25)
    assert cut.shape == (60, 60, 3)
    assert not cut[:, :10].any()
    assert cut[:, 10:].all()


def test_an_empty_box_gives_one_pixel():
    assert crop(np.zeros((9, 9, 3), np.uint8), (1, 1, 1, 1)).shape == (1, 1, 3)
