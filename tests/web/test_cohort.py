"""The work list, visits side by side, and the cohort's figures."""

from datetime import date, timedelta

import pytest
from drawn_clinic import DIRECT, add_photo, correct, photographed

from cuspid.store.edits import JudgeCondition, MarkTooth, SignOff
from cuspid.store.errors import Conflict
from cuspid.store.visits import VisitDetails


def names(clinic, *query, **options):
    return [row.name for row in clinic.work_list(*query, **options).rows]


def mark(clinic, visit, marks):
    for fdi, value in marks.items():
        correct(clinic, visit, MarkTooth(tooth=fdi, mark=value))


def test_the_work_list_goes_by_urgency_and_then_uncertainty(clinic):
    photographed(clinic, "No photos", views=[])
    photographed(clinic, "Too little seen", views=["right"])
    photographed(clinic, "Early, surer", views=["upper"])
    photographed(clinic, "Early, less sure", views=["upper", "right"])
    correct(clinic, photographed(clinic, "Deep", views=["lower"]), SignOff())

    rows = clinic.work_list().rows
    assert [row.summary.advice for row in rows] == ["soon", "routine", "routine", "retake", None]
    assert rows[1].name == "Early, less sure"
    assert rows[1].summary.uncertain > rows[2].summary.uncertain
    assert clinic.work_list().counts == {"capture": 1, "review": 3, "reviewed": 1}
    assert names(clinic, stage="review", limit=1, offset=2) == ["Too little seen"]


def test_search_ignores_case_and_accents_and_takes_wildcards_as_text(clinic):
    photographed(clinic, "José Núñez", views=[], reference="A-17", groups={"school": "Hillside"})
    photographed(clinic, "100% O'Brien", views=[])
    photographed(clinic, "李明", views=[])
    assert names(clinic, "NUNEZ hill") == names(clinic, "a-17") == ["José Núñez"]
    assert names(clinic, "%") == names(clinic, "o'b") == ["100% O'Brien"]
    assert names(clinic, "明") == ["李明"]
    assert names(clinic, "_") == names(clinic, "' OR 1=1 --") == []


def test_what_changed_between_visits(clinic):
    first = photographed(clinic)
    mark(clinic, first, {11: 1, 21: 1})
    correct(clinic, first, JudgeCondition(condition="gingivitis", present=True))
    patient = clinic.visit_details(first).patient.id
    later = VisitDetails(day=date.today() + timedelta(200), technique=DIRECT)
    second = clinic.add_visit(patient, later).visit.id
    assert clinic.work_list().rows[0].visit == first  # an empty visit hides nothing

    add_photo(clinic, second, "front")
    add_photo(clinic, second, "right")
    mark(clinic, second, {11: 2, 21: "filled", 12: 1})
    correct(clinic, second, JudgeCondition(condition="gingivitis", present=False))

    assert clinic.visit(second).chart.record.screened_at.date() == later.day
    changes = clinic.patient(patient).visits[1].changes
    trends = {change.fdi: change.trend for change in changes.teeth}
    assert trends == {11: "deeper", 21: "treated", 12: "new", 16: "unchecked", 36: "unchecked"}
    assert changes.gone_conditions == ["gingivitis"]
    assert clinic.work_list().rows[0].visit == second

    clinic.delete_visit(second)
    assert clinic.work_list().rows[0].visit == first
    with pytest.raises(Conflict, match="only visit"):
        clinic.delete_visit(first)


def test_dmft_and_agreement_count_only_signed_reviews(clinic):
    a, b, c, unsigned = (photographed(clinic, name, ["upper", "lower"]) for name in "abcd")
    photographed(clinic, "no photos", views=[])
    mark(clinic, a, {16: "filled", 26: 1, 48: "missing", 38: "absent", 55: 2})
    mark(clinic, b, {16: 0, 36: 0})
    mark(clinic, unsigned, {11: 3, 12: 3})
    for visit in (a, b, c):
        correct(clinic, visit, SignOff())

    figures = clinic.cohort()

    assert (figures.patients, figures.assessed, figures.reviewed) == (5, 4, 3)
    decayed = figures.prevalence["A decayed tooth"]
    assert (decayed.count, decayed.total) == (3, 4)
    dmft = figures.permanent  # a: 26 and 36, 48, 16; b: none; c: 16 and 36
    assert (dmft.patients, dmft.mean, dmft.significant_caries_index) == (3, 2, 4)
    assert (dmft.decayed, dmft.missing, dmft.filled) == pytest.approx((4 / 3, 1 / 3, 1 / 3))
    assert dmft.caries_free.count == 1
    assert (figures.primary.patients, figures.primary.mean) == (1, 1)
    agreement = figures.agreement
    assert (agreement.sensitivity.count, agreement.sensitivity.total) == (3, 4)
    assert agreement.decay.total - agreement.decay.count == 4
    assert 0 < agreement.kappa < 1


@pytest.mark.filterwarnings("error")
def test_an_empty_cohort_has_no_figures(clinic):
    figures = clinic.cohort()
    assert (figures.permanent, figures.agreement.kappa, figures.prevalence) == (None, None, {})
