import csv
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from drawn_copies import CHANGES, save, texture
from PIL import Image
from typer.testing import CliRunner

import cuspid
from cuspid.cli import app
from cuspid.datasets import Sample, read_dataset
from cuspid.datasets.audit import group_copies, survey
from cuspid.datasets.audit.cells import CELL_SIZE, cells
from cuspid.datasets.audit.fingerprint import unit_length
from cuspid.datasets.audit.look import look_of
from cuspid.datasets.audit.shortcuts import find_shortcuts
from cuspid.datasets.reference_groups import groups_from_table
from cuspid.photos import Photo


def audited(folder, images):
    for name, image in images.items():
        save(image, folder / f"{name}.png")
    return {sample.path.stem: sample for sample in group_copies(read_dataset(folder)).samples}


@pytest.fixture(scope="module")
def pairs(tmp_path_factory):
    """For each change, a picture of its own and one copy."""
    images = {}
    for seed, (name, change) in enumerate(CHANGES.items()):
        images |= {name: change(texture(seed)), f"un{name}": texture(seed)}
    return audited(tmp_path_factory.mktemp("pairs"), images)


@pytest.mark.parametrize("change", CHANGES)
def test_a_copy_joins_its_photo_and_no_other(pairs, change):
    together = {name for name, sample in pairs.items() if sample.group == pairs[change].group}
    assert together == {change, f"un{change}"}


@pytest.mark.parametrize("change", ["rotated", "cropped", "shrunk", "blown", "smeared"])
def test_the_original_is_told_from_its_copy(pairs, change):
    assert pairs[f"un{change}"].original and not pairs[change].original


def test_a_copy_turned_over_is_not_the_original(tmp_path):
    images = {"a": texture(0).rotate(180), "b": texture(0), "c": CHANGES["shrunk"](texture(0))}
    assert audited(tmp_path, images)["b"].original


def test_a_second_shot_shares_the_scene_but_is_no_copy(tmp_path):
    moved = texture(0)
    moved.paste(texture(1).crop((0, 0, 240, 50)))
    found = audited(tmp_path, {"first": texture(0), "moved": moved, "other": texture(2)})
    assert len({sample.group for sample in found.values()}) == 3
    assert found["first"].scene == found["moved"].scene != found["other"].scene


def test_crops_that_only_overlap_are_not_copies(tmp_path):
    whole = texture(0)
    found = audited(
        tmp_path, {"a": whole.crop((0, 0, 150, 180)), "b": whole.crop((90, 0, 240, 180))}
    )
    assert found["a"].group != found["b"].group
    assert found["a"].scene == found["b"].scene


def test_crops_of_two_teeth_are_never_one_photo(tmp_path):
    save(texture(0), tmp_path / "a.png")
    dataset = read_dataset(tmp_path)
    both = tuple(replace(dataset.samples[0], tooth=fdi) for fdi in (11, 12))
    first, second = group_copies(replace(dataset, samples=both)).samples
    assert first.group != second.group and first.scene == second.scene


def test_a_shared_banner_links_nothing(tmp_path):
    images = {str(seed): texture(seed) for seed in range(3)}
    for image in images.values():
        image.paste(texture(9).crop((0, 0, 240, 50)))
    assert len({sample.scene for sample in audited(tmp_path, images).values()}) == 3


def test_a_backdrop_does_not_make_the_whole_set_one_scene(tmp_path):
    images = {str(seed): texture(0) for seed in range(10)}
    for seed, image in enumerate(images.values(), 1):
        image.paste(texture(seed).crop((0, 0, 240, 50)))
    assert len({sample.scene for sample in audited(tmp_path, images).values()}) == 10


def test_blank_and_odd_pictures_join_only_their_exact_copies(tmp_path):
    sizes = {"dot": (1, 1), "line": (900, 1), "pole": (2, 700), "a": (60, 60), "b": (60, 60)}
    found = audited(tmp_path, {name: Image.new("RGB", size) for name, size in sizes.items()})
    assert found["a"].group == found["b"].group
    assert len({sample.group for sample in found.values()}) == 4


def test_the_cache_follows_the_content(tmp_path, monkeypatch):
    found = audited(tmp_path, {"a": texture(0), "b": texture(1)})
    with monkeypatch.context() as patch:
        patch.delattr(survey, "find_copies")
        assert audited(tmp_path, {}) == found
    changed = audited(tmp_path, {"b": texture(0).rotate(20)})
    assert changed["a"].group == changed["b"].group


def test_cells_are_small_and_hold_every_row_once_even_when_rows_repeat():
    rows = np.vstack([np.random.default_rng(0).normal(size=(3000, 8)), np.ones((3000, 8))])
    leaves = list(cells(rows, unit_length, seed=0))
    assert max(map(len, leaves)) <= CELL_SIZE
    assert sorted(np.concatenate(leaves)) == list(range(6000))


def test_a_shortcut_is_flagged_only_where_it_is_real():
    look = look_of(Photo(np.asarray(texture(0)), 240, 180))
    samples = [Sample(Path(str(n)), ("ab"[n % 2],)) for n in range(60)]
    widths = np.random.default_rng(0).integers(100, 900, 60).tolist()
    looks = {
        s.path: look.model_copy(update={"black_border": n % 2, "width": widths[n]})
        for n, s in enumerate(samples)
    }
    flags = {each.cue: each.is_real for each in find_shortcuts(samples, looks)}
    assert flags == {"borders": True, "resolution": False}


def test_the_command_reports_every_kind_of_problem(tmp_path):
    data, out = tmp_path / "data", tmp_path / "data" / "audit"
    save(texture(0), data / "train/=a&b/first.png")
    save(texture(0).rotate(25), data / "test/c/second.png")
    save(texture(1).point(lambda value: value // 5), data / "train/c/dark.png")
    (data / "train/c/cut.jpg").write_bytes(b"\xff\xd8\xff")
    result = CliRunner().invoke(app, ["audit", str(data), "--out", str(out)])
    assert result.exit_code == 0, result.output
    for text in ("split leaks: 1 of 1", "1 photo with conflicting", "1 file that cannot", "1 poor"):
        assert text in result.stdout

    with (out / "files.csv").open(encoding="utf-8", newline="") as file:
        rows = {Path(row["path"]).stem: row for row in csv.DictReader(file)}
    assert rows["first"]["group"] == rows["second"]["group"]
    assert len({row["group"] for row in rows.values()}) == 3
    assert rows["first"]["label"] == "'=a&b"
    assert rows["dark"]["problem"] == "dark" and rows["cut"]["problem"].startswith("unreadable")
    page = (out / "report.html").read_text(encoding="utf-8")
    assert "=a&amp;b" in page and "=a&b" not in page and "data:image/jpeg" in page

    dataset = read_dataset(data)
    assert groups_from_table(dataset, out / "files.csv").samples == group_copies(dataset).samples
    with pytest.raises(cuspid.CuspidError, match="holds other files"):
        cuspid.audit(data, out)


def test_data_with_no_readable_file_is_refused(tmp_path):
    (tmp_path / "a.jpg").write_bytes(b"")
    with pytest.raises(cuspid.CuspidError, match=r"a\.jpg: the file is empty"):
        cuspid.audit(tmp_path)


def test_real_photos_of_one_mouth_stay_apart(shared_data):
    photos = cuspid.audit(shared_data / "patients" / "permanent-2").photos
    assert len(photos) == 13
