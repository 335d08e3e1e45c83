"""Light, sharpness, views and framing, apart from any model."""

import cv2
import numpy as np
import pytest

from cuspid.photos.phantom import Phantom
from cuspid.screening import quality
from cuspid.screening.framing import Framed
from cuspid.screening.layout import turned_boxes
from cuspid.screening.views import SIDE_UNKNOWN, VIEW_UNSURE, decide_view, named_view


@pytest.fixture(scope="module")
def mouth():
    return Phantom().photo("front").pixels


def faults(pixels):
    return quality.faults(quality.thumbnail(pixels), None)


@pytest.mark.parametrize(
    "spoil, advice",
    [
        (lambda pixels: pixels, []),
        (lambda pixels: cv2.resize(pixels, (120, 60), interpolation=cv2.INTER_AREA), []),
        (lambda pixels: pixels // 6, [quality.DARK]),
        (lambda pixels: cv2.convertScaleAbs(pixels, alpha=2.5), [quality.GLARE]),
        (lambda pixels: cv2.GaussianBlur(pixels, (0, 0), 5), [quality.BLURRED]),
        (lambda pixels: cv2.blur(pixels, (25, 1)), [quality.BLURRED]),
        (lambda pixels: cv2.blur(pixels, (1, 25)) // 6, [quality.DARK, quality.BLURRED]),
        (lambda pixels: pixels[::12, ::12], [quality.TOO_SMALL]),
    ],
)
def test_each_fault_gets_its_own_advice(mouth, spoil, advice):
    assert faults(spoil(mouth)) == advice


def test_a_tinted_radiograph_has_no_colour_and_a_dark_photo_has(mouth):
    tinted = (mouth.mean(2, keepdims=True) * (0.7, 0.85, 1)).astype(np.uint8)
    assert quality.is_colourless(tinted)
    assert not quality.is_colourless(mouth // 8)


@pytest.mark.parametrize(
    "name, view",
    [
        ("p1/Upper_2.JPG", "upper"),
        ("LEFT.heic", "left"),
        ("annMandibular.png", "lower"),
        ("left/IMG_1.jpg", None),
        ("C:\\right\\1.jpg", None),
        ("Wright.jpg", None),
        ("flower.jpg", None),
        ("upper left.jpg", None),
    ],
)
def test_only_a_whole_word_of_the_file_name_names_a_view(name, view):
    assert named_view(name) == view


def chances(**given):
    return dict.fromkeys(("front", "left", "right", "upper", "lower", "other"), 0.0) | given


def test_the_side_of_an_occlusal_photo_is_never_guessed():
    upper = chances(upper=1)
    assert decide_view(upper, "1.jpg", None).mirrored is None
    assert decide_view(upper, "1.jpg", {"lower": "direct"}).notes == (SIDE_UNKNOWN,)
    assert decide_view(upper, "1.jpg", {"upper": "mirror"}).mirrored is True
    assert decide_view(upper, "1.jpg", "direct").mirrored is False
    assert decide_view(chances(front=1), "1.jpg", "mirror").mirrored is False


def test_a_front_view_that_may_be_a_mirror_shot_has_no_side():
    assert decide_view(chances(front=0.6, upper=0.4), "1.jpg", "mirror").notes == (VIEW_UNSURE,)
    assert decide_view(chances(front=0.6, left=0.4), "1.jpg", "mirror").mirrored is False


@pytest.mark.parametrize("seen, mirrored", [("right", None), ("upper", None), ("front", False)])
def test_a_named_view_is_honoured_and_a_disagreement_reported(seen, mirrored):
    viewing = decide_view(chances(**{seen: 1}), "left.jpg", "direct")
    assert (viewing.view, viewing.mirrored) == ("left", mirrored)
    assert f"looks like the {seen} view" in viewing.notes[0]


@pytest.mark.parametrize("turn", range(4))
def test_boxes_follow_their_pixels_through_a_crop_and_a_turn(turn):
    photo = np.zeros((100, 200), bool)
    photo[30:40, 60:100] = True
    picture = np.rot90(photo[20:70, 50:150], turn)
    rows, columns = np.nonzero(picture)
    corners = [columns.min(), rows.min(), columns.max() + 1, rows.max() + 1]
    box = np.array([corners]) / (picture.shape[::-1] * 2)
    framed = Framed(None, (0.25, 0.2, 0.75, 0.7), turn, picture)
    assert np.allclose(framed.in_photo(box), [[0.3, 0.3, 0.5, 0.4]])
    assert np.allclose(framed.in_picture(framed.in_photo(box)), box)
    assert np.allclose(turned_boxes(box, 4), box)
