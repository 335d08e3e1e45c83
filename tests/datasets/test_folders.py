import zipfile

import pytest

from cuspid import CuspidError
from cuspid.datasets import read_dataset
from cuspid.datasets.classes import as_conditions, meaning_of
from cuspid.dental.terms import CONDITIONS


@pytest.mark.parametrize(
    "pattern",
    [
        "{}/a.jpg",
        "export/v2/{}/a.jpg",
        "Training set/{}/a.jpg",
        "{}/train/a.jpg",
        "{}/original/a.jpg,{}/augmented data/a.jpg",
        "{}/front/a.jpg,{}/side/a.jpg",
        "{}/p1/a.jpg,{}/p2/a.jpg,{}/p3/a.jpg",
        "ann/{}/a.jpg,bo/{}/a.jpg,cy/{}/a.jpg",
    ],
)
def test_the_class_is_found_at_any_depth(lay_out, pattern):
    names = [each.format(label) for each in pattern.split(",") for label in ("red", "blue")]
    dataset = read_dataset(lay_out(names))
    assert dataset.classes == ("blue", "red")
    assert all(sample.labels[0] in sample.path.parts for sample in dataset.samples)


def test_sites_are_not_taken_for_classes(lay_out):
    names = [f"{site}/{c}/a.jpg" for site in "xy" for c in ("caries", "healthy", "other")]
    assert read_dataset(lay_out(names)).classes == ("caries", "healthy", "other")


def test_classes_match_by_name_across_parts(lay_out):
    names = ["train/a/1.jpg", "train/Mouth_Ulcer/2.jpg", "val/mouth ulcer/3.jpg"]
    dataset = read_dataset(lay_out(names))
    assert [(s.labels, s.split) for s in dataset.samples] == [
        (("a",), "train"),
        (("Mouth_Ulcer",), "train"),
        (("Mouth_Ulcer",), "valid"),
    ]


def test_patient_folders_give_patients(lay_out):
    dataset = read_dataset(lay_out(["0/P007/a.jpg", "1/P7/a.jpg", "1/P8/a.jpg"]))
    assert [sample.patient for sample in dataset.samples] == ["P007", "P007", "P8"]


def test_a_photo_outside_the_classes_is_reported(lay_out):
    dataset = read_dataset(lay_out(["a/1.jpg", "b/2.jpg", "stray.jpg", "a/._1.jpg"]))
    assert len(dataset.samples) == 2
    assert "stray.jpg" in dataset.notes[1]


def test_a_few_yolo_photos_among_class_folders_are_no_class(lay_out):
    root = lay_out(
        ["a/1.jpg", "b/2.jpg", "yolo/images/3.jpg"], {"yolo/labels/3.txt": "0 .5 .5 .2 .2"}
    )
    assert read_dataset(root).classes == ("a", "b")


def test_a_symlink_loop_is_walked_once(lay_out):
    root = lay_out(["a/1.jpg", "b/2.jpg"])
    (root / "a" / "again").symlink_to(root, target_is_directory=True)
    assert len(read_dataset(root).samples) == 2


def test_map_renames_merges_and_drops(lay_out):
    root = lay_out(["a/1.jpg", "b/2.jpg", "c/3.jpg"])
    dataset = read_dataset(root, ["A=x", "b=x", "c="])
    assert [sample.labels for sample in dataset.samples] == [("x",), ("x",)]
    assert "Dropped by --map: c" in dataset.notes[-1]


@pytest.mark.parametrize(
    ("class_map", "message"),
    [(["carie=x"], "Did you mean 'caries'"), (["caries"], "OLD=NEW"), (["caries="], "every class")],
)
def test_a_bad_map_is_refused(lay_out, class_map, message):
    with pytest.raises(CuspidError, match=message):
        read_dataset(lay_out(["caries/1.jpg"]), class_map)


def test_wrong_and_empty_paths_are_refused(tmp_path):
    with pytest.raises(CuspidError, match="does not exist"):
        read_dataset(tmp_path / "absent")
    with pytest.raises(CuspidError, match="no photos"):
        read_dataset(tmp_path)


@pytest.mark.parametrize("name", ["no caries", "non_caries", "caries free", "caries and calculus"])
def test_a_name_that_only_mentions_a_condition_is_not_it(name):
    assert meaning_of(name) is None


def test_healthy_photos_have_no_condition(lay_out):
    dataset = as_conditions(read_dataset(lay_out(["Data caries/1.jpg", "Normal/2.jpg"])))
    assert [sample.labels for sample in dataset.samples] == [("caries",), ()]


def test_the_public_set_reads_as_it_lies(shared_data):
    assert as_conditions(read_dataset(shared_data / "oral-conditions")).classes == CONDITIONS


def zip_of(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


def test_a_zip_reads_as_its_folder(tmp_path):
    members = {"set/a/1.jpg": b"1", "set\\b\\2.jpg": b"2", "__MACOSX/set/._a": b""}
    archive = zip_of(tmp_path / "set.ZIP", members)
    assert read_dataset(archive).classes == ("a", "b")
    assert read_dataset(archive) == read_dataset(archive)


@pytest.mark.parametrize("name", ["../x.jpg", "a/../../x.jpg", "..\\x.jpg", "/x.jpg", "C:x.jpg"])
def test_a_zip_that_leads_out_of_its_folder_is_refused(tmp_path, monkeypatch, name):
    monkeypatch.setenv("CUSPID_CACHE", str(tmp_path / "cache"))
    with pytest.raises(CuspidError, match="leads out"):
        read_dataset(zip_of(tmp_path / "bad.zip", {"a/1.jpg": b"1", name: b"x"}))
    assert not list(tmp_path.rglob("*.jpg"))


def test_a_zip_bomb_is_refused(tmp_path):
    with pytest.raises(CuspidError, match="far more"):
        read_dataset(zip_of(tmp_path / "bomb.zip", {"a/1.jpg": bytes(51_000_000)}))


def test_a_cut_off_zip_is_refused(tmp_path):
    archive = zip_of(tmp_path / "cut.zip", {"a/1.jpg": b"1"})
    archive.write_bytes(archive.read_bytes()[:-30])
    with pytest.raises(CuspidError, match="cannot be unpacked"):
        read_dataset(archive)
