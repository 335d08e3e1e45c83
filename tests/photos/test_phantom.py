import numpy as np
import pytest
from PIL import Image

from cuspid.photos.phantom import STANDARD_VIEWS, Phantom

SMALL = (240, 180)


def left_to_right(photo):
    return [tooth.fdi for tooth in sorted(photo.teeth, key=lambda t: t.box[0] + t.box[2])]


def test_a_seed_always_draws_the_same_mouth_and_another_seed_another():
    first, again, other = (Phantom(seed).photo("front", SMALL) for seed in (1, 1, 2))
    assert np.array_equal(first.pixels, again.pixels)
    assert first.teeth == again.teeth
    assert not np.array_equal(first.pixels, other.pixels)


@pytest.mark.parametrize(
    ("dentition", "order"),
    [
        ("permanent", [17, 16, 15, 14, 13, 12, 11, 21, 22, 23, 24, 25, 26, 27]),
        ("primary", [55, 54, 53, 52, 51, 61, 62, 63, 64, 65]),
        ("mixed", [16, 55, 54, 53, 12, 11, 21, 22, 63, 64, 65, 26]),
    ],
)
def test_the_patients_right_is_on_the_left_unless_mirrored(dentition, order):
    phantom = Phantom(dentition=dentition)
    assert left_to_right(phantom.photo("upper", SMALL)) == order
    assert left_to_right(phantom.photo("upper", SMALL, mirror=True)) == order[::-1]


@pytest.mark.parametrize(("view", "near", "far"), [("right", 46, 36), ("left", 36, 46)])
def test_a_side_view_shows_the_molars_of_that_side_only(view, near, far):
    numbers = left_to_right(Phantom().photo(view, SMALL))
    assert near in numbers
    assert far not in numbers


@pytest.mark.parametrize("size", [(480, 360), (1600, 900)])
def test_the_decay_is_drawn_in_the_box_that_claims_it(size):
    photo = Phantom(decay={36: 2}, missing=[45]).photo("lower", size)
    brightness = {
        tooth.fdi: photo.pixels[(y0 + y1) // 2, (x0 + x1) // 2].mean()
        for tooth in photo.teeth
        for x0, y0, x1, y1 in [tooth.box]
    }
    assert [fdi for fdi, value in brightness.items() if value < 80] == [36]
    assert [tooth.fdi for tooth in photo.teeth if tooth.grade] == [36]
    assert 45 not in brightness


def test_the_jaws_can_be_apart():
    boxes = {tooth.fdi: tooth.box for tooth in Phantom().photo("front", SMALL, apart=True).teeth}
    assert boxes[41][1] - boxes[11][3] > 15


def test_saving_writes_each_standard_view(tmp_path):
    saved = Phantom().save(tmp_path, SMALL)
    assert [path.stem for path in saved] == list(STANDARD_VIEWS)
    for path in saved:
        with Image.open(path) as image:
            assert image.size == SMALL
