import io
import struct
import zlib

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import ExifTags, Image, ImageCms

from cuspid.photos import UnreadablePhoto, load_photo

FORMATS = ["JPEG", "MPO", "HEIF", "AVIF", "PNG", "WEBP", "TIFF", "BMP"]
CORNERS = np.array([[(200, 40, 40), (40, 200, 40)], [(40, 40, 200), (220, 220, 220)]], np.uint8)


def picture(size=(96, 64)):
    return Image.fromarray(CORNERS).resize(size, Image.Resampling.NEAREST)


def saved(image, kind, **options):
    file = io.BytesIO()
    if kind == "MPO":
        options |= {"save_all": True, "append_images": [Image.new("RGB", (32, 32))]}
    image.save(file, kind, **options)
    return file.getvalue()


def corners(photo):
    height, width = photo.pixels.shape[:2]
    return photo.pixels[height // 4 :: height // 2, width // 4 :: width // 2].astype(int)


@pytest.mark.parametrize("kind", FORMATS)
def test_format_is_told_by_content(tmp_path, kind):
    path = tmp_path / "зуб 歯.JPG"
    path.write_bytes(saved(picture(), kind))
    photo = load_photo(path)
    assert (photo.width, photo.height) == (96, 64)
    assert abs(corners(photo) - CORNERS).max() < 8


@pytest.mark.parametrize("kind", ["JPEG", "HEIF", "AVIF", "PNG", "WEBP", "TIFF"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_orientation_is_applied_once(kind, orientation):
    stored = picture()
    turn = Image.Transpose
    undo = [None, turn.FLIP_LEFT_RIGHT, turn.ROTATE_180, turn.FLIP_TOP_BOTTOM, turn.TRANSPOSE]
    undo += [turn.ROTATE_90, turn.TRANSVERSE, turn.ROTATE_270]
    if orientation > 1:
        stored = stored.transpose(undo[orientation - 1])
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    photo = load_photo(saved(stored, kind, exif=exif.tobytes()), longest_side=48)
    assert (photo.width, photo.height, photo.pixels.shape) == (96, 64, (32, 48, 3))
    assert abs(corners(photo) - CORNERS).max() < 8


def display_p3():
    """An sRGB profile with the primaries of Display P3 written over its own."""
    profile = bytearray(ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes())
    primaries = {
        b"rXYZ": (0.5151, 0.2412, -0.0011),
        b"gXYZ": (0.2920, 0.6922, 0.0419),
        b"bXYZ": (0.1571, 0.0666, 0.7841),
    }
    for tag, values in primaries.items():
        (start,) = struct.unpack_from(">I", profile, profile.index(tag) + 4)
        struct.pack_into(">3i", profile, start + 8, *(round(value * 65536) for value in values))
    return bytes(profile).replace("sRGB".encode("utf-16-be"), "P3  ".encode("utf-16-be"))


@pytest.mark.parametrize("kind", ["JPEG", "HEIF", "PNG"])
def test_display_p3_becomes_srgb(kind):
    gum = Image.new("RGB", (64, 64), (200, 100, 100))
    photo = load_photo(saved(gum, kind, icc_profile=display_p3()))
    assert abs(corners(photo) - (215, 93, 97)).max() <= 3


@pytest.mark.parametrize(
    ("primaries", "colour"), [(1, (200, 100, 100)), (12, (215, 93, 97)), (9, (240, 75, 97))]
)
def test_a_heic_with_colour_codes_and_no_profile_becomes_srgb(primaries, colour):
    gum = Image.new("RGB", (64, 64), (200, 100, 100))
    photo = load_photo(saved(gum, "HEIF", color_primaries=primaries))
    assert abs(corners(photo) - colour).max() <= 3


def test_an_hdr_heic_is_refused_with_the_cure():
    with pytest.raises(UnreadablePhoto, match=r"HDR.*save it as a JPEG"):
        load_photo(saved(picture(), "HEIF", color_primaries=9, transfer_characteristics=16))


def test_a_broken_profile_is_ignored():
    photo = load_photo(saved(picture(), "PNG", icc_profile=b"nonsense"))
    assert np.array_equal(corners(photo), CORNERS)


@pytest.mark.parametrize(
    ("image", "kind", "colour"),
    [
        (Image.new("L", (8, 8), 90), "JPEG", (90, 90, 90)),
        (Image.new("1", (8, 8), 1), "BMP", (255, 255, 255)),
        (Image.new("I;16", (8, 8), 90 * 257), "PNG", (90, 90, 90)),
        (Image.new("I;16", (8, 8), 90 * 257), "TIFF", (90, 90, 90)),
        (Image.new("F", (8, 8), 0.5), "TIFF", (127, 127, 127)),
        (Image.new("CMYK", (8, 8), (0, 155, 155, 0)), "JPEG", (255, 100, 100)),
        (Image.new("RGBA", (8, 8), (9, 9, 9, 0)), "PNG", (255, 255, 255)),
        (Image.new("RGBA", (8, 8), (200, 90, 90, 255)), "PNG", (200, 90, 90)),
        (Image.new("RGB", (8, 8), (204, 102, 51)).convert("P"), "PNG", (204, 102, 51)),
    ],
)
def test_every_pixel_mode_gives_rgb(image, kind, colour):
    assert abs(corners(load_photo(saved(image, kind))) - colour).max() <= 2


@pytest.mark.parametrize("kind", ["JPEG", "HEIF", "PNG", "WEBP", "TIFF", "BMP"])
def test_a_cut_off_file_is_unreadable(kind):
    noise = np.random.default_rng(0).integers(0, 255, (128, 128, 3), np.uint8)
    whole = saved(Image.fromarray(noise), kind)
    with pytest.raises(UnreadablePhoto, match="damaged"):
        load_photo(whole[: len(whole) // 2], longest_side=32)


def test_the_cause_is_named(tmp_path):
    for source, cause in [
        (b"", "empty"),
        (b"text", "not a JPEG"),
        (tmp_path / "x", "no such file"),
    ]:
        with pytest.raises(UnreadablePhoto) as error:
            load_photo(source)
        assert cause in error.value.reason


def test_a_200_megapixel_photo_is_read():
    photo = load_photo(saved(Image.new("L", (16320, 12240), 128), "JPEG"), longest_side=1000)
    assert (photo.width, photo.height, photo.pixels.shape) == (16320, 12240, (765, 1020, 3))


@pytest.mark.parametrize("side", [17_000, 60_000])
def test_a_larger_photo_is_refused_from_its_header(side):
    png = bytearray(saved(picture(), "PNG"))
    struct.pack_into(">II", png, 16, side, side)
    struct.pack_into(">I", png, 29, zlib.crc32(png[12:29]))
    with pytest.raises(UnreadablePhoto, match="260 megapixels"):
        load_photo(bytes(png))


@pytest.mark.filterwarnings("ignore")
@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.sampled_from(["JPEG", "PNG", "WEBP", "HEIF"]), st.integers(0), st.integers(0, 255))
def test_a_changed_byte_gives_a_photo_or_a_reason(kind, place, value):
    content = bytearray(saved(picture((16, 16)), kind))
    content[place % len(content)] = value
    try:
        assert load_photo(bytes(content)).pixels.shape[2] == 3
    except UnreadablePhoto as error:
        assert error.reason
