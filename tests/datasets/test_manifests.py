import pytest
import xlsxwriter

from cuspid import CuspidError
from cuspid.datasets import read_dataset

PHOTOS = ["img/a.jpg", "img/b.jpg", "img/c.jpg"]


def labels(dataset):
    return {sample.path.stem: sample.labels for sample in dataset.samples}


def test_every_column_is_read(lay_out):
    text = (
        "Study\n\nFile name;Grade;Patient ID;Tooth;Split\nimg\\a.jpg;2.0;007;3.6;Val\nb;0;7;11;\n"
    )
    root = lay_out(PHOTOS, {"labels.csv": text})
    dataset = read_dataset(root)
    assert [(s.labels, s.patient, s.tooth, s.split) for s in dataset.samples] == [
        (("2",), "007", 36, "valid"),
        (("0",), "007", 11, None),
    ]
    assert "img/c.jpg" in dataset.notes[1]
    assert read_dataset(root / "labels.csv").samples == dataset.samples


@pytest.mark.parametrize(
    "text",
    [
        "path,labels\na.jpg,x;y\nb.jpg,y\nc.jpg,\n",
        "path,labels\na.jpg,\"['x', 'y']\"\nb.jpg,y\nc.jpg,[]\n",
        "path,label\na.jpg,x\nb.jpg,y\na.jpg,y\nc.jpg,\n",
        "filename, x, y, age\na.jpg, 1, 1, 30\nb.jpg, 0, 1, 41\nc.jpg, 0, 0, 9\n",
    ],
)
def test_several_labels_in_each_form(lay_out, text):
    dataset = read_dataset(lay_out(PHOTOS, {"m.csv": text}))
    assert labels(dataset) == {"a": ("x", "y"), "b": ("y",), "c": ()}


def test_a_gap_among_single_labels_is_left_out(lay_out):
    dataset = read_dataset(lay_out(PHOTOS, {"m.csv": "path,label\na,x\nb,\nc,y\ngone,y"}))
    assert labels(dataset) == {"a": ("x",), "c": ("y",)}
    assert "row 5" in dataset.notes[1] and "b.jpg" in dataset.notes[2]


def test_a_column_of_ticks_with_a_slip_is_not_dropped(lay_out):
    names = [f"{n}.jpg" for n in range(12)]
    text = "path,x,y\n" + "".join(f"{name},1,0\n" for name in names[:-1]) + "11.jpg,O,1\n"
    with pytest.raises(CuspidError, match="cell B13"):
        read_dataset(lay_out(names, {"m.csv": text}))


def test_a_workbook_is_a_manifest(lay_out):
    root = lay_out(PHOTOS)
    with xlsxwriter.Workbook(root / "m.xlsx") as book:
        book.add_worksheet("Notes").write(0, 0, "Read me")
        sheet = book.add_worksheet()
        for index, row in enumerate([("Image", "Class"), ("C:\\study\\img\\A.JPG", 1)]):
            sheet.write_row(index + 2, 1, row)
    assert labels(read_dataset(root)) == {"a": ("1",)}


def test_a_manifest_for_each_part(lay_out):
    texts = {"train.csv": "path,label\na,x\nb,y", "test.csv": "path,label\nc,y"}
    dataset = read_dataset(lay_out(PHOTOS, texts))
    assert [sample.path.stem for sample in dataset.part("test")] == ["c"]


def test_a_table_of_patients_adds_to_class_folders(lay_out):
    root = lay_out(["x/a.jpg", "y/b.jpg"], {"who.csv": "path,patient,consent\nx/a.jpg,ann,yes"})
    assert [(s.labels, s.patient) for s in read_dataset(root).samples] == [
        (("x",), "ann"),
        (("y",), None),
    ]


def test_a_namesake_never_stands_in_for_a_missing_photo(lay_out):
    text = "path,label\np1/a.jpg,x\np1/b.jpg,x"
    assert labels(read_dataset(lay_out(["p1/b.jpg", "p2/a.jpg"], {"m.csv": text}))) == {"b": ("x",)}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("path,label\nsame.jpg,x", "cell A2.*could be"),
        ("path,label,split\np/same.jpg,x,fold", "cell C2"),
        ("path,label,patient\np/same.jpg,x,1\np/same.jpg,y,2", "cell C3"),
        ('path,label\np/same.jpg,"x\nq/same.jpg,y', "quote"),
        ("path,label\ngone.jpg,x", "not found"),
    ],
)
def test_doubt_is_refused_with_its_place(lay_out, text, message):
    with pytest.raises(CuspidError, match=message):
        read_dataset(lay_out(["p/same.jpg", "q/same.jpg"], {"m.csv": text}))
