"""The shipped models, from a file to its record. Real mouths come from the shared photos."""

import io

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageEnhance, ImageFilter, ImageOps

from cuspid.dental.notation import mirrored
from cuspid.screening import quality
from cuspid.screening.boxes import overlaps
from cuspid.screening.examine import examine
from cuspid.screening.framing import NO_COLOUR
from cuspid.screening.models import Models
from cuspid.screening.views import SIDE_UNKNOWN


def screened(picture, occlusal="direct", name=None):
    file = io.BytesIO()
    picture.save(file, "BMP")
    return examine(file.getvalue(), Models.load(), occlusal, name)


def numbers(record):
    return {tooth.fdi: tooth.box for tooth in record.teeth if tooth.fdi}


@pytest.fixture(scope="module")
def photo(shared_data):
    return lambda view: Image.open(shared_data / "patients" / "five-view-b" / f"{view}.jpg")


def letter():
    page = Image.new("RGB", (400, 300), "white")
    ImageDraw.Draw(page).rectangle((0, 0, 400, 50), "navy")
    ImageDraw.Draw(page).text((20, 80), "Consent to a dental check\n" * 8, "crimson", font_size=20)
    return page


def noise():
    return Image.fromarray(np.random.default_rng(0).integers(0, 256, (200, 300, 3), np.uint8))


@pytest.mark.parametrize(
    "picture",
    [
        letter(),
        noise(),
        noise().resize((1, 1)),
        noise().resize((3000, 2)),
        noise().resize((2, 2)),
        Image.new("RGB", (300, 200), "black"),
        Image.new("RGB", (300, 200), "salmon"),
    ],
)
def test_other_pictures_get_no_findings(picture):
    record = screened(picture)
    assert (record.status, record.teeth, record.conditions) == ("not_a_mouth", [], {})
    assert (record.width, record.height) == picture.size


def test_a_picture_without_colour_is_taken_for_a_radiograph():
    assert screened(letter().convert("L")).reason == NO_COLOUR


@pytest.mark.parametrize(
    "turn, view", list(enumerate(["front", "left", "right", "upper", "lower"]))
)
def test_each_view_is_named_in_any_rotation(photo, turn, view):
    record = screened(photo(view).rotate(90 * turn, expand=True))
    assert (record.status, record.view, record.turn) == ("ok", view, -turn % 4)
    assert len(numbers(record)) >= 10


def test_an_occlusal_photo_is_numbered_only_as_it_was_taken(photo):
    upper = photo("upper")
    direct, mirror, unknown = (screened(upper, how) for how in ("direct", "mirror", None))
    assert numbers(direct)[16][2] < upper.width / 2
    assert numbers(mirror) == {mirrored(fdi): box for fdi, box in numbers(direct).items()}
    assert (numbers(unknown), unknown.notes) == ({}, [SIDE_UNKNOWN])
    assert len(unknown.teeth) == len(direct.teeth)


@pytest.mark.parametrize(
    "spoil, advice",
    [
        (lambda picture: picture.filter(ImageFilter.GaussianBlur(8)), quality.BLURRED),
        (lambda picture: ImageEnhance.Brightness(picture).enhance(0.15), quality.DARK),
        (lambda picture: ImageEnhance.Brightness(picture).enhance(2.5), quality.GLARE),
        (lambda picture: ImageOps.expand(picture.reduce(6), 300, "tan"), quality.TOO_FAR),
        (lambda picture: ImageOps.expand(picture.reduce(9), 460, "tan"), quality.TOO_FAR),
    ],
)
def test_a_poor_photo_gets_advice_and_still_its_results(photo, spoil, advice):
    record = screened(spoil(photo("front")))
    assert (record.status, record.reason) == ("retake", advice)
    assert record.conditions


def test_a_distant_mouth_is_cropped_and_its_boxes_stay_in_the_whole_photo(photo):
    close = photo("front")
    distant = screened(ImageOps.expand(close, (1200, 900, 600, 500), "tan"))
    assert (distant.status, distant.view) == ("ok", "front")
    assert distant.mouth is not None
    expected = np.add([numbers(screened(close))[11]], (1200, 900) * 2)
    assert overlaps(expected, np.array([numbers(distant)[11]])) > 0.7
