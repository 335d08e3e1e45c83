import pytest
from PIL import Image

from cuspid import CuspidError
from cuspid.photos import find_photos


def test_photos_are_found_by_name_or_content_and_litter_is_not(tmp_path):
    (tmp_path / "__MACOSX").mkdir()
    (tmp_path / "deep").mkdir()
    photos = ["deep/ü.HEIC", "IMG_2.JPG", "IMG_10.jpeg", "no suffix"]
    for name in [*photos, "._IMG_2.JPG", "__MACOSX/a.jpg", "Thumbs.db"]:
        Image.new("RGB", (4, 4)).save(tmp_path / name, "JPEG")
    (tmp_path / "notes.txt").write_text("BM is not a bitmap", encoding="utf-8")
    (tmp_path / "z.png").touch()
    found = [path.relative_to(tmp_path).as_posix() for path in find_photos(tmp_path)]
    assert found == [*photos, "z.png"]


def test_links_are_followed_but_not_round_a_loop(tmp_path):
    for name in "ab":
        (tmp_path / name).mkdir()
        (tmp_path / name / f"{name}.jpg").touch()
    (tmp_path / "a" / "to b").symlink_to(tmp_path / "b")
    (tmp_path / "b" / "to a").symlink_to(tmp_path / "a")
    (tmp_path / "a" / "itself").symlink_to("itself")
    assert [path.name for path in find_photos(tmp_path / "a")] == ["a.jpg", "b.jpg"]


def test_a_wrong_path_is_named(tmp_path):
    with pytest.raises(CuspidError, match="nowhere does not exist"):
        find_photos(tmp_path / "nowhere")
