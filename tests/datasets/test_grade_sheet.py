import zipfile

import pytest
import xlsxwriter
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from cuspid import CuspidError
from cuspid.datasets import read_grade_sheet
from cuspid.dental.notation import ALL_TEETH, format_tooth

EXPECTED = {"007": {11: 0, 55: 2}, "8": {55: 3}}


@pytest.fixture
def read(tmp_path):
    def read(text, notation="fdi"):
        (tmp_path / "grades.csv").write_text(text, encoding="utf-8")
        return read_grade_sheet(tmp_path / "grades.csv", notation)

    return read


@pytest.mark.parametrize(
    "text",
    [
        "Patient,11,55\n007,0,2\n8,,3",
        "\ufeffSurvey, class 3\n\n;1.1;5.5\n007;0,0;2.0\n;;\n8.0;-;Grade 3\n",
        "No.\tPatient ID\tT11\tTooth 55\tAge\tD\tM\n1\t007\t0\tG2\t9\t1\t0\n2\t8\t\tgrade III\t8",
        "Patient,11,55\n007,0,\n8,,3\nPatient,11,55\n7,0,2\nTotal,0,5",
        "patient,tooth,grade\n007,11,0\n7,55,2\n8,11,\n8,5.5,3",
        "Patient,11\n007,0\n\nPatient,55\n007,2\n8,3",
    ],
)
def test_sheets_as_people_save_them(read, text):
    assert read(text).grades == EXPECTED


def test_marks_are_counted_and_are_no_grades(read):
    sheet = read("id,11,12,13,14\na,M,rct,m,1")
    assert (sheet.grades, sheet.marks) == ({"a": {14: 1}}, {"M": 2, "RCT": 1})
    assert "M (2)" in sheet.notes[0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Patient,11,12\na,0,5", "cell C2: '5' is not a grade"),
        ("Patient,11,12\na,1.5,0", "cell B2"),
        ("Patient,11,12\na,1/2,0", "cell B2"),
        ("Patient,11,2027-02-01\na,0,1", "cell C1"),
        ("Patient,11,3\na,0,1", "cell C1.*--notation"),
        ("Patient,11,12\n07,0,1\n7,0,2", "cell C3.*cell C2"),
        ("Patient,11,12\n,0,1", "cell A2.*no patient"),
        ("Patient,11,12\na,0,1,2", "cell D2"),
        ("Patient,11,12\na,,", "no grades"),
        ("name,age\na,3", "no header"),
    ],
)
def test_a_fault_is_named_by_its_cell(read, text, message):
    with pytest.raises(CuspidError, match=message):
        read(text)


@settings(derandomize=True, deadline=None, suppress_health_check=list(HealthCheck), max_examples=60)
@given(
    st.dictionaries(
        st.integers(1, 999).map("child {}".format),
        st.dictionaries(st.sampled_from(ALL_TEETH), st.integers(0, 3), min_size=1, max_size=6),
        min_size=1,
        max_size=4,
    ),
    st.sampled_from(["fdi", "universal", "palmer"]),
    st.sampled_from(",;\t"),
)
def test_both_forms_read_back_in_any_notation(read, grades, notation, delimiter):
    names = {fdi: format_tooth(fdi, notation) for teeth in grades.values() for fdi in teeth}
    wide = [["patient", *names.values()]]
    wide += [[who, *(teeth.get(fdi, "") for fdi in names)] for who, teeth in grades.items()]
    long = [["patient", "tooth", "grade"]]
    long += [[who, names[f], g] for who, teeth in grades.items() for f, g in teeth.items()]
    for rows in (wide, long):
        text = "\n".join(delimiter.join(map(str, row)) for row in rows)
        assert read(text, notation).grades == grades


def test_a_workbook_with_numbers_merged_cells_and_two_sheets(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "grades.xlsx") as book:
        long, wide = book.add_worksheet(), book.add_worksheet()
        long.write_row("A1", ["Patient", "Tooth", "Grade"])
        long.merge_range("A2:A3", "007")
        long.write_column("B2", [11, 55])
        long.write_column("C2", [0, 2])
        wide.write_row("B3", ["Patient", 1.1, 5.5])
        wide.write_row("B4", [8, None, 3])
    assert read_grade_sheet(tmp_path / "grades.xlsx").grades == EXPECTED


def test_ods(tmp_path):
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    rows = "".join(
        f"<table:table-row>{''.join(map(cell.format, row))}</table:table-row>"
        for row in (("Patient", 11, 55), ("007", 0, 2), (8, "", 3))
    )
    with zipfile.ZipFile(tmp_path / "grades.ods", "w") as file:
        file.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        file.writestr("META-INF/manifest.xml", "<manifest/>")
        file.writestr("content.xml", f'<table:table table:name="A">{rows}</table:table>')
    assert read_grade_sheet(tmp_path / "grades.ods").grades == EXPECTED


def test_a_stray_cell_far_away_is_refused_before_it_fills_memory(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "grades.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row("A1", ["Patient", 11, 12])
        sheet.write("XFD1048576", "x")
    with pytest.raises(CuspidError, match="XFD1048576"):
        read_grade_sheet(tmp_path / "grades.xlsx")


@pytest.mark.parametrize(
    ("name", "message"), [("a.xlsx", "workbook"), ("a.csv", "UTF-8"), ("a.pdf", "not a table")]
)
def test_a_file_that_is_no_table_is_refused(tmp_path, name, message):
    (tmp_path / name).write_bytes(b"\xff\xfe\x00")
    with pytest.raises(CuspidError, match=message):
        read_grade_sheet(tmp_path / name)
