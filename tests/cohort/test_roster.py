from pathlib import Path

import pytest

from cuspid.datasets.roster import match_roster
from cuspid.errors import CuspidError
from cuspid.screening.discovery import Cohort, PatientFolder


@pytest.fixture
def matched(tmp_path):
    def match(text, *ids):
        (tmp_path / "roster.csv").write_text(text, encoding="utf-8")
        cohort = Cohort([PatientFolder(id, Path("/photos", id), ("a.jpg",)) for id in ids])
        return match_roster(tmp_path / "roster.csv", cohort), cohort.problems

    return match


def test_every_column_is_read(matched):
    entries, problems = matched(
        "Autumn round\n\nID;First name;Surname;Age;School;Class;Occlusal;Lower;Sex\n"
        "7;Zoë;Ng;7,5;Hill;2A;Mirror;direct;F\n",
        "007",
    )
    entry = entries["007"]
    assert (entry.name, entry.age, problems) == ("Zoë Ng", 7.5, [])
    assert entry.groups == {"school": "Hill", "class": "2A", "Sex": "F"}
    assert entry.occlusal == {"upper": "mirror", "lower": "direct"}


def test_school_and_class_tell_folders_of_one_name_apart(matched):
    entries, _ = matched(
        "id,name,school,class\n1,Ana,Hill,2a\n1,Bo,Hill,2b\n1,Cy,Lake,2a\n",
        *("Hill/2A/01", "Hill/2B/01", "Lake/2A/01"),
    )
    assert [entry.name for entry in entries.values()] == ["Ana", "Bo", "Cy"]


def test_a_row_never_names_a_child_of_another_school(matched):
    entries, problems = matched("id,name,school\n1,Ana,Lake\n2,Bo,Hill\n", "Hill/1", "Hill/2")
    assert list(entries) == ["Hill/2"]
    assert {problem.subject for problem in problems} == {"1", "Hill/1"}


def test_a_doubtful_match_is_no_match(matched):
    entries, problems = matched("id,name\n1,Ana\n2,Bo\n2,Cy\n3,Di\n", "a/1", "b/1", "a/2", "a/3")
    assert list(entries) == ["a/3"]
    texts = " ".join(problem.text for problem in problems)
    assert "row 2 fits a/1, b/1" in texts
    assert "Several rows fit" in texts


def test_names_that_differ_in_case_keep_their_own_rows(matched):
    entries, _ = matched("id,age\nanna,5\nAnna,9\n", "Anna", "anna")
    assert (entries["anna"].age, entries["Anna"].age) == (5, 9)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,age\n1,seven\n", "cell B2: 'seven' is not an age"),
        ("id,age\n1,2019\n", "not an age"),
        ("id,occlusal\n1,yes\n", "neither mirror nor direct"),
        ("school,class\nHill,2a\n", "a column named id"),
        ("id,age\n9,5\n", "No row of roster.csv fits a patient"),
        ("id,age\n", "No row of roster.csv fits a patient"),
    ],
)
def test_a_bad_roster_is_refused_with_its_cause(matched, text, message):
    with pytest.raises(CuspidError, match=message):
        matched(text, "1")
