import io

import openpyxl
import pytest
from made_up_records import mouth, photo, record, tooth
from scipy.stats import binomtest

from cuspid.reports.prevalence import Share
from cuspid.reports.workbook import cohort_workbook
from cuspid.screening.discovery import Problem
from cuspid.screening.patient import Review, Verdict

HILL, LAKE = {"school": "Hill", "class": "2A"}, {"school": "Lake", "class": "2A"}
RECORDS = [
    record(mouth(), "clear", groups=HILL),
    record([photo("front", tooth(11), status="retake")], "blurred", groups=HILL),
    record(mouth(tooth(16, 0.99)), "early", groups=LAKE),
    record(mouth(tooth(36, 0.99, deep=True), tooth(46, 0.6)), "007", groups=HILL),
]


def rows(content, name):
    header, *rest = list(openpyxl.load_workbook(io.BytesIO(content))[name].values)[2:]
    return [dict(zip(header, row, strict=True)) for row in rest]


def test_referrals_are_by_urgency_after_those_not_screened():
    listed = rows(cohort_workbook(RECORDS, [Problem("roll", "Too many.", True)]), "Referrals")
    assert [row["Patient"] for row in listed] == ["roll", "007", "early", "blurred", "clear"]
    assert (listed[0]["Advice"], listed[0]["Check"]) == ("Not screened", "Too many.")
    assert listed[1]["Why (teeth in FDI)"] == "Deep decay: 36"
    assert [row["Decayed teeth"] for row in listed] == [None, 1, 1, None, 0]


def test_the_tooth_sheet_has_a_zero_only_for_a_sound_tooth():
    _, blurred, _, deep = rows(cohort_workbook(RECORDS), "Teeth (model output)")
    assert (deep["36"], deep["46"], deep["11"], deep["Source"]) == (2, "?", 0, "Model output")
    assert (blurred["11"], blurred["12"]) == ("?", None)


def test_another_notation_and_a_clinicians_marks():
    review = Review(teeth={55: Verdict(state="filled")}, signed_by="Dr Ode")
    content = cohort_workbook([record(mouth(primary=True), review=review)], notation="universal")
    (row,) = rows(content, "Teeth (model output)")
    assert (row["A"], row["B"], row["1"], row["Source"]) == ("F", 0, None, "Reviewed by Dr Ode")


def test_shares_are_among_those_assessed_and_a_class_is_within_its_school():
    shares = {
        row["Group"]: (row["Flagged"], row["Assessed"], row["Patients"])
        for row in rows(cohort_workbook(RECORDS), "Shares flagged")
        if row["Measure"] == "Referred"
    }
    assert shares["All patients"] == (2, 3, 4)
    assert (shares["Hill / 2A"], shares["Lake / 2A"]) == ((1, 2, 3), (1, 1, 1))


@pytest.mark.parametrize(("count", "total"), [(0, 5), (3, 10), (7, 7), (150, 1000)])
def test_intervals_are_wilsons(count, total):
    expected = binomtest(count, total).proportion_ci(method="wilson")
    assert Share(count, total).interval == pytest.approx(tuple(expected), abs=1e-12)


@pytest.mark.parametrize(
    "text", ['=HYPERLINK("x")', "{=1+1}", "http://x.invalid", "1e5", "<r><t>&</t></r>", "李 🦷"]
)
def test_text_stays_text(text):
    content = cohort_workbook([record([], text, name=text, groups={text: text})])
    book = openpyxl.load_workbook(io.BytesIO(content))
    cells = [cell for sheet in book for row in sheet.iter_rows() for cell in row]
    assert not any(cell.data_type == "f" or cell.hyperlink for cell in cells)
    assert sum(str(cell.value).strip() == text for cell in cells) >= 5


def test_the_same_records_give_the_same_bytes():
    assert cohort_workbook(RECORDS) == cohort_workbook(RECORDS)
