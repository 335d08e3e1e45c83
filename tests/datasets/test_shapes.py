import json
from pathlib import Path

import pytest

from cuspid import CuspidError
from cuspid.datasets import Dataset, Sample, Shape, read_dataset
from cuspid.datasets.grades import grade_teeth, has_grades, labelled_teeth, tooth_label
from cuspid.dental.notation import ALL_TEETH

BOX = (0.25, 0.25, 0.75, 0.75)
TRIANGLE = ((0.25, 0.25), (0.75, 0.25), (0.25, 0.75))
EXPECTED = (Shape("no", BOX), Shape("tooth", BOX, TRIANGLE))
YOLO = "0 0.5 0.5 0.5 0.5\n\n1 0.25 0.25 0.75 0.25 0.25 0.75\n"


@pytest.mark.parametrize(
    ("photo", "label", "names"),
    [
        ("images/val/a.b.jpg", "labels/val/a.b.txt", {"data.yaml": "names: [no, tooth]"}),
        ("valid/images/a.jpg", "valid/labels/a.txt", {"d.yml": "names:\n  1: tooth\n  0: no"}),
        ("valid/a.jpg", "valid/a.txt", {"valid/classes.txt": "no\r\ntooth\r\n"}),
    ],
)
def test_yolo(lay_out, photo, label, names):
    (sample,) = read_dataset(lay_out([photo], {label: YOLO, **names})).samples
    assert (sample.shapes, sample.split) == (EXPECTED, "valid")


def test_yolo_reports_what_has_no_partner(lay_out):
    root = lay_out(["images/a.jpg", "images/b.jpg"], {"labels/a.txt": YOLO, "labels/c.txt": YOLO})
    _, no_labels, no_photo = read_dataset(root).notes
    assert "b.jpg" in no_labels and "c.txt" in no_photo


@pytest.mark.parametrize("line", ["0 100 80 20 20", "7 .5 .5 .1 .1", "0 .5 .5", "x", "0 nan 1 1 1"])
def test_a_bad_yolo_line_is_named(lay_out, line):
    root = lay_out(["images/a.jpg"], {"labels/a.txt": "\n" + line, "data.yaml": "names: [a]"})
    with pytest.raises(CuspidError, match=r"a\.txt, line 2"):
        read_dataset(root)


def coco(first, second):
    return json.dumps(
        {
            "images": [{"id": 1, "file_name": "a.jpg", "width": 8, "height": 4, "patient": first}],
            "categories": [{"id": first, "name": "no"}, {"id": second, "name": "tooth"}],
            "annotations": [
                {"image_id": 1, "category_id": first, "bbox": [2, 1, 4, 2], "segmentation": []},
                {"image_id": 1, "category_id": second, "segmentation": [[2, 1, 6, 1, 2, 3]]},
            ],
        }
    )


def test_coco_files_that_number_their_classes_differently(lay_out):
    texts = {
        "annotations/instances_train.json": coco(1, 2),
        "annotations/instances_val.json": coco(2, 1),
    }
    root = lay_out(["train2024/a.jpg", "val2024/a.jpg"], texts)
    samples = read_dataset(root).samples
    assert [(s.path.parent.name, s.split, s.patient, s.shapes) for s in samples] == [
        ("train2024", "train", "1", EXPECTED),
        ("val2024", "valid", "2", EXPECTED),
    ]
    assert read_dataset(root / "annotations/instances_val.json").samples == samples[1:]


def test_damaged_coco_is_refused_with_its_place(lay_out):
    with pytest.raises(CuspidError, match=r"images\.0\.width"):
        read_dataset(lay_out(["a.jpg"], {"c.json": coco(1, 2).replace('"width": 8', '"width": 0')}))


def test_other_json_beside_class_folders_is_passed_over(lay_out):
    root = lay_out(["a/1.jpg", "b/2.jpg"], {"about.json": '{"categories": [], "shapes": 2}'})
    assert read_dataset(root).classes == ("a", "b")


def test_labelme(lay_out):
    file = {
        "imagePath": "..\\old name.jpg",
        "imageWidth": 8,
        "imageHeight": 4,
        "flags": {"upper": True, "lower": False},
        "shapes": [
            {"label": "no", "shape_type": "rectangle", "points": [[6, 3], [2, 1]]},
            {"label": "tooth", "points": [[2, 1], [6, 1], [2, 3]]},
            {"label": "tip", "shape_type": "point", "points": [[2, 1]]},
        ],
    }
    dataset = read_dataset(lay_out(["a.jpg", "b.jpg"], {"a.json": json.dumps(file)}))
    assert [(s.labels, s.shapes) for s in dataset.samples] == [(("upper",), EXPECTED)]
    assert "points" in dataset.notes[1] and "b.jpg" in dataset.notes[2]


def teeth(*shapes):
    return [(tooth.fdi, tooth.grade) for tooth in labelled_teeth(Sample(Path(), shapes=shapes))]


def test_the_worst_lesion_within_the_outline_grades_a_tooth():
    tooth, inside, corner = (
        Shape("Tooth", BOX, TRIANGLE),
        (0.3, 0.3, 0.4, 0.4),
        (0.6, 0.6, 0.7, 0.7),
    )
    assert teeth(tooth, Shape("Crack", inside), Shape("Cavity", corner)) == [(None, 0)]
    assert teeth(tooth, Shape("Caries", inside)) == [(None, 1)]
    assert teeth(tooth, Shape("Cavity", inside), Shape("Caries", inside)) == [(None, 2)]


def test_exported_labels_read_back():
    for fdi in (None, *ALL_TEETH):
        for grade in (None, 0, 1, 2, 3):
            assert teeth(Shape(tooth_label(fdi, grade), BOX)) == [(fdi, grade)]
    assert teeth(Shape("T36_G2", BOX), Shape("gum", BOX)) == [(36, 2)]


def test_a_tooth_nobody_graded_is_not_sound():
    assert grade_teeth(Sample(Path(), shapes=(Shape("tooth 11 ungraded", BOX),))) == []
    assert not has_grades(Dataset(Path(), ("tooth", "11"), ()))
    assert has_grades(Dataset(Path(), ("tooth", "Caries"), ()))
