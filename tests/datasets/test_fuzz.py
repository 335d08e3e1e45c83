"""However a file is damaged, a reader gives sound data or a message."""

import io
import random
import zipfile

import pytest
import xlsxwriter

from cuspid import CuspidError
from cuspid.datasets import read_dataset, read_grade_sheet

ODD = [b"\0", b'"', b"\n", b",", b"-", b"1e999", b"nan", b"null", b"[]", b"{}", b"../", b"9" * 5000]


def workbook():
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["patient", 11, 12])
        sheet.write_row(1, 0, [7, 0, 2])
    return file.getvalue()


def archive():
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as opened:
        opened.writestr(zipfile.ZipInfo("x/a.jpg"), b"photo")
    return file.getvalue()


def damaged(content):
    chance = random.Random(0)
    for _ in range(150):
        start = chance.randrange(len(content))
        patch = chance.choice([b"", chance.randbytes(1), chance.choice(ODD)])
        yield content[:start] + patch + content[start + chance.choice([0, 1, 1, 4, 9999]) :]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("m.csv", b"path,label,patient,tooth,split\nimages/a.jpg,x;y,7,11,train\n"),
        ("labels/a.txt", b"0 0.5 0.5 0.2 0.2\n0 0.1 0.1 0.9 0.1 0.5 0.9\n"),
        ("data.yaml", b"train: images\nnames:\n  0: tooth\n"),
        (
            "coco.json",
            b'{"images":[{"id":1,"file_name":"a.jpg","width":8,"height":6}],"categories":[{"id":1,'
            b'"name":"x"}],"annotations":[{"image_id":1,"category_id":1,"bbox":[1,1,3,3]}]}',
        ),
        (
            "images/a.json",
            b'{"imagePath":"a.jpg","imageWidth":8,"imageHeight":6,"shapes":[{"label":"x",'
            b'"shape_type":"circle","points":[[3,3],[4,4]]}]}',
        ),
        ("set.zip", archive()),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_data_sets(lay_out, name, content):
    root = lay_out(["images/a.jpg"], {"labels/a.txt": "0 .5 .5 .2 .2"})
    refusals = 0
    for variant in damaged(content):
        (root / name).write_bytes(variant)
        try:
            dataset = read_dataset(root / name if name.endswith(".zip") else root)
        except CuspidError:
            refusals += 1
            continue
        for shape in (shape for sample in dataset.samples for shape in sample.shapes):
            x0, y0, x1, y1 = shape.box
            assert 0 <= x0 < x1 <= 1 and 0 <= y0 < y1 <= 1 and shape.label in dataset.classes
    assert 0 < refusals < 150


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("wide.csv", b"Title\npatient;11;1.2;T55\n007;0;Grade 2;M\n8;;3;1\n"),
        ("long.csv", b"patient,tooth,grade\n7,11,0\n7,12,2\n"),
        ("book.xlsx", workbook()),
    ],
    ids=["wide", "long", "xlsx"],
)
def test_grade_sheets(tmp_path, name, content):
    refusals = 0
    for variant in damaged(content):
        (tmp_path / name).write_bytes(variant)
        try:
            grades = read_grade_sheet(tmp_path / name).grades
        except CuspidError:
            refusals += 1
            continue
        assert {grade for teeth in grades.values() for grade in teeth.values()} <= {0, 1, 2, 3}
    assert 0 < refusals < 150
