import csv
import json

import pytest
from made_up_records import photo, tooth
from PIL import Image

import cuspid
from cuspid.datasets import read_dataset
from cuspid.files import LOCK_FILE

TEETH = {
    "front": [tooth(11), tooth(21), tooth(36), tooth(None)],
    "lower": [tooth(36), tooth(46, box=(0, 100, 90, 200)), tooth(37)],
}


@pytest.fixture
def crop(tmp_path, add_photo, models, monkeypatch):
    def examine(path, models, occlusal, name):
        status = "retake" if path.stem == "blurred" else "ok"
        view = path.stem if status == "ok" else "front"
        return photo(view, *TEETH[view], status=status).model_copy(update={"path": name})

    monkeypatch.setattr("cuspid.api.cohort.cutting.examine", examine)
    for name in ("007/front.jpg", "007/lower.jpg", "007/blurred.jpg", "unlisted/front.jpg"):
        add_photo(name)
    sheet = tmp_path / "grades.csv"
    sheet.write_text("patient,11,21,36,46,37\n7,0,1,2,1,\n8,0,0,0,0,0\n", encoding="utf-8")
    return lambda out="out", **options: cuspid.crop(
        tmp_path / "photos", sheet, tmp_path / out, **options
    )


def labelled(result):
    return [(each.tooth, each.view, each.label) for each in result.crops]


def test_crops_are_a_dataset_by_patient_and_tooth(crop):
    result = crop()
    assert labelled(result) == [(11, "front", 0), (21, "front", 1), (36, "lower", 2)]
    samples = read_dataset(result.out).samples
    assert [(s.patient, s.tooth, s.labels) for s in samples] == [
        ("007", 11, ("0",)),
        ("007", 21, ("1",)),
        ("007", 36, ("2",)),
    ]
    assert "grade-2-1.html" in result.contact_sheets.read_text(encoding="utf-8")


def test_whatever_has_no_crop_is_listed(crop):
    with (crop().out / "check/left-out.csv").open(encoding="utf-8-sig", newline="") as file:
        told = "\n".join(" ".join(row) for row in csv.reader(file))
    for expected in (
        "007  front.jpg its number is unsure",
        "36 front.jpg a back tooth, not in an occlusal view",
        "37 lower.jpg the sheet has no grade",
        "46 lower.jpg cut off",
        "46  graded in the sheet, but has no crop",
        "blurred.jpg the photo is not usable",
        "unlisted   No row of grades.csv fits",
        "No folder of photos fits patient 8",
    ):
        assert expected in told


def test_a_photo_under_two_patients_takes_nobodys_grades(tmp_path, crop):
    copy = (tmp_path / "photos/007/lower.jpg").read_bytes()
    (tmp_path / "photos/unlisted/lower.jpg").write_bytes(copy)
    result = crop()
    assert labelled(result) == [(11, "front", 0), (21, "front", 1)]
    assert ("lower.jpg", "also filed under another patient") in [
        (each.source, each.reason) for each in result.left_out
    ]


def test_all_views_takes_back_teeth_from_the_cheek(crop):
    assert (36, "front", 2) in labelled(crop(all_views=True))


def test_annotations_replace_the_models_numbers(tmp_path, crop):
    coco = {
        "images": [{"id": 1, "file_name": "007/lower.jpg", "width": 160, "height": 120}],
        "categories": [{"id": 1, "name": "46"}],
        "annotations": [{"id": 1, "image_id": 1, "category_id": 1, "bbox": [40, 30, 50, 40]}],
    }
    (tmp_path / "photos/teeth.json").write_text(json.dumps(coco), encoding="utf-8")
    result = crop(annotations=tmp_path / "photos/teeth.json")
    assert labelled(result) == [(46, "lower", 1)]
    with Image.open(result.out / result.crops[0].path) as cut:
        assert cut.size == (60, 48)


def test_nothing_is_overwritten_or_mixed_in_with_the_photos(crop):
    crop()
    with pytest.raises(cuspid.CuspidError, match="holds other files"):
        crop()
    with pytest.raises(cuspid.CuspidError, match="would pass for patients"):
        crop(out="photos/crops")


def test_an_interrupted_run_leaves_no_half_of_a_dataset(tmp_path, crop, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("cuspid.api.crop._write_table", interrupt)
        crop()
    assert [path.name for path in (tmp_path / "out").iterdir()] in ([], [LOCK_FILE])
    assert len(crop().crops) == 3
