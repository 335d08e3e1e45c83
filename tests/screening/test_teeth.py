import numpy as np
import pytest

from cuspid.screening.boxes import match_boxes
from cuspid.screening.teeth import decide_grade, decode_teeth


def test_each_tooth_is_found_once():
    scores, boxes = np.zeros((20, 20), np.float32), np.zeros((20, 20, 4))
    first, second = (0.1, 0.1, 0.5, 0.5), (0.5, 0.1, 0.9, 0.5)
    for cell, score, box in [
        ((6, 6), 0.9, first),
        ((6, 8), 0.7, first),  # a second peak on the same tooth
        ((3, 3), 0.6, (0.1, 0.1, 0.2, 0.2)),  # a cusp of it
        ((6, 14), 0.8, second),
        ((16, 6), 0.3, (0.1, 0.6, 0.5, 0.9)),  # too faint
    ]:
        scores[cell], boxes[cell] = score, box
    found = decode_teeth(scores, boxes, 0.5)
    np.testing.assert_allclose(found.boxes, [first, second], atol=1e-6)
    np.testing.assert_allclose(found.scores, [0.9, 0.8])


def test_a_blank_map_has_no_teeth():
    assert decode_teeth(np.zeros((8, 8), np.float32), np.zeros((8, 8, 4)), 0.5).boxes.shape == (
        0,
        4,
    )


def test_a_true_box_is_matched_once():
    true = np.array([[0, 0, 1, 1], [2, 0, 3, 1]], float)
    found = np.array([[2, 0, 3, 0.9], [2, 0, 3, 1], [0, 0, 1, 0.4]])
    assert match_boxes(found, true).tolist() == [1, -1, -1]


@pytest.mark.parametrize(
    ("probabilities", "grade"),
    [
        ((0.9, 0.1, 0, 0), 0),
        ((0.7, 0.3, 0, 0), None),
        ((0.4, 0.25, 0.35, 0), 2),
        ((0, 0.4, 0.25, 0.35), 3),
    ],
)
def test_a_doubtful_tooth_is_not_called_sound(probabilities, grade):
    assert decide_grade(np.array(probabilities), {"sound": 0.2, "decayed": 0.5}) == grade
