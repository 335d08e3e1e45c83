import random
import sqlite3

import pytest
from drawn_clinic import DIRECT, add_photo, correct, photographed, place_of

from cuspid.api.clinic import Clinic
from cuspid.errors import CuspidError
from cuspid.store import visits
from cuspid.store.edits import (
    AddBox,
    JudgeCondition,
    MarkTooth,
    MoveBox,
    Place,
    RemoveBox,
    Renumber,
    SignOff,
)
from cuspid.store.errors import Conflict
from cuspid.store.visits import VisitDetails

EMPTY_CORNER = (4, 4, 40, 40)


def state(view, fdi):
    entry = view.chart.record.chart[fdi]
    return entry.state, entry.grade, entry.confirmed


def numbers(view, photo_view):
    (photo,) = (photo for photo in view.chart.record.photos if photo.view == photo_view)
    return {tooth.box: tooth.fdi for tooth in photo.teeth}


def set_technique(clinic, visit, technique):
    was = VisitDetails(
        **clinic.visit_details(visit).model_dump(include={"day", "age", "technique"})
    )
    return clinic.change_visit(visit, was, VisitDetails(age=was.age, technique=technique))


def test_a_mark_overrules_the_model_and_is_stored_apart_from_it(clinic):
    visit = photographed(clinic)
    with clinic.store.database.reading() as db:
        said_by_model = visits.latest_screenings(db, visit)
    assert clinic.visit(visit).summary.advice == "soon"

    view = correct(clinic, visit, MarkTooth(tooth=36, mark="filled"))

    assert state(view, 36) == ("filled", None, True)
    assert view.summary.advice == "routine"
    word = view.chart.words[36]
    assert (word.author, word.model_grade, word.at) == ("Dr Rao", 2, view.history[0].at)
    with clinic.store.database.reading() as db:
        assert visits.latest_screenings(db, visit) == said_by_model


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE corrections SET author = 'x'",
        "DELETE FROM corrections",
        "UPDATE screenings SET record = '{}'",
    ],
)
def test_the_database_itself_refuses_to_rewrite_history(clinic, statement):
    correct(clinic, photographed(clinic, views=["front"]), MarkTooth(tooth=11, mark=1))
    with pytest.raises(sqlite3.IntegrityError), clinic.store.database.writing() as db:
        db.execute(statement)


def test_fixing_one_number_renumbers_the_arch_and_the_mark_goes_with_its_tooth(clinic):
    visit = photographed(clinic, views=["upper"])
    before = correct(clinic, visit, MarkTooth(tooth=14, mark=3))
    marked, next_to_it = place_of(before, "upper", 14), place_of(before, "upper", 13)

    view = correct(clinic, visit, Renumber(place=next_to_it, fdi=14))

    assert numbers(view, "upper")[marked.box] == 15
    assert state(view, 15) == ("decayed", 3, True)
    assert not view.chart.record.chart[14].confirmed


def test_a_number_from_the_other_arch_corrects_the_view(clinic):
    visit = photographed(clinic, views=["upper"])
    view = correct(
        clinic, visit, Renumber(place=place_of(clinic.visit(visit), "upper", 11), fdi=41)
    )
    assert {fdi // 10 for fdi in numbers(view, "lower").values() if fdi} == {3, 4}


def test_a_mark_stays_when_only_one_of_its_photos_was_misnumbered(clinic):
    visit = photographed(clinic)
    before = correct(clinic, visit, MarkTooth(tooth=14, mark=3))
    view = correct(clinic, visit, Renumber(place=place_of(before, "upper", 14), fdi=15))
    assert list(view.chart.words) == [14]


def test_boxes_are_added_moved_and_removed(clinic):
    visit = photographed(clinic, views=["front"])
    first = clinic.visit(visit)
    new = Place(photo=first.photos[0].id, box=EMPTY_CORNER)
    correct(clinic, visit, AddBox(place=new))
    correct(clinic, visit, MoveBox(place=new, to=(60, 4, 99, 40)))
    view = correct(clinic, visit, RemoveBox(place=place_of(first, "front", 11)))

    assert numbers(view, "front").keys() - numbers(first, "front").keys() == {(60, 4, 99, 40)}
    assert state(view, 11) == ("not_seen", None, False)


@pytest.mark.parametrize(
    ("box", "complaint"),
    [((-1, 0, 30, 30), "within the photo"), ((0, 0, 30, 10**9), "within"), ((0, 0, 3, 3), "least")],
)
def test_a_box_must_fit(clinic, box, complaint):
    visit = photographed(clinic, views=["front"])
    with pytest.raises(CuspidError, match=complaint):
        correct(clinic, visit, AddBox(place=Place(photo=1, box=box)))
    assert clinic.visit(visit).history == []


def test_an_unnumbered_tooth_counts_for_referral_and_takes_its_mark_to_the_chart(clinic):
    visit = photographed(clinic, views=["upper"], technique={})
    record = clinic.visit(visit).chart.record
    place = Place(photo=1, box=next(t.box for t in record.photos[0].teeth if t.grade == 0))

    assert correct(clinic, visit, MarkTooth(tooth=place, mark=3)).summary.advice == "soon"

    view = set_technique(clinic, visit, DIRECT)
    assert state(view, numbers(view, "upper")[place.box]) == ("decayed", 3, True)


def test_a_new_answer_about_the_mirror_moves_a_mark_to_the_other_side(clinic):
    visit = photographed(clinic, views=["lower"])
    correct(clinic, visit, MarkTooth(tooth=36, mark=3))
    view = set_technique(clinic, visit, {"lower": "mirror"})
    assert state(view, 46) == ("decayed", 3, True)
    assert state(view, 36) == ("sound", 0, False)


def test_screening_again_with_other_models_keeps_every_correction(models, tmp_path):
    with Clinic(tmp_path) as clinic:
        visit = photographed(clinic)
        first = clinic.visit(visit)
        removed, fixed = place_of(first, "front", 21), place_of(first, "upper", 23)
        for edit in (
            MarkTooth(tooth=36, mark=1),
            MarkTooth(tooth=45, mark="filled"),
            RemoveBox(place=removed),
            Renumber(place=fixed, fdi=24),
            JudgeCondition(condition="gingivitis", present=False),
        ):
            corrected = correct(clinic, visit, edit)

    def otherwise(tooth):
        """Every box is a little off, 45 is missed, and 36 is taken for a sound 38."""
        wrong = {"fdi": 38, "grade": 0, "grade_probabilities": (1, 0, 0, 0)}
        changes = {"box": tuple(v + 1 for v in tooth.box)} | (wrong if tooth.fdi == 36 else {})
        return None if tooth.fdi == 45 else tooth.model_copy(update=changes)

    models.version, models.alter = "second", otherwise
    with Clinic(tmp_path) as clinic:
        view = clinic.screen_again(visit)

    assert view.chart.record.models == {"grader": "second"}
    assert view.chart.words == corrected.chart.words
    assert view.chart.record.chart[36].sightings and view.chart.record.chart[45].sightings
    assert 21 not in numbers(view, "front").values()
    assert numbers(view, "upper")[tuple(v + 1 for v in fixed.box)] == 24
    assert view.summary.conditions == []


def test_screening_again_with_the_same_models_changes_nothing(clinic):
    visit = photographed(clinic, views=["front"])
    signed = correct(clinic, visit, SignOff())
    assert clinic.screen_again(visit) == signed


@pytest.mark.parametrize("seed", range(3))
def test_undo_retraces_any_series_of_edits_and_redo_repeats_it(clinic, seed):
    chance = random.Random(seed)
    visit = photographed(clinic, views=["front", "upper"])
    views = [clinic.visit(visit)]
    for _ in range(12):
        chart = views[-1].chart
        index = chance.randrange(2)
        box = chance.choice(chart.record.photos[index].teeth).box
        place = Place(photo=chart.photo_ids[index], box=box)
        edits = [
            MarkTooth(tooth=place, mark=chance.choice([0, 1, 2, 3, "filled"])),
            MarkTooth(tooth=chance.choice([18, 26, 55]), mark="missing"),
            Renumber(place=place, fdi=chance.choice([11, 13, 24, 54])),
            MoveBox(place=place, to=(box[0], box[1], box[0] + 12, box[1] + 30)),
            RemoveBox(place=place),
            SignOff(),
        ]
        views.append(correct(clinic, visit, chance.choice(edits)))
        for photo in views[-1].chart.record.photos:
            given = [tooth.fdi for tooth in photo.teeth if tooth.fdi]
            assert len(given) == len(set(given))

    undoings = []
    for later, earlier in zip(views[:0:-1], views[-2::-1], strict=True):
        view = clinic.undo(visit, later.visit.revision, "Dr Rao")
        undoings.append(view.visit.revision)
        assert view.chart == earlier.chart
    for revision, expected in zip(reversed(undoings), views[1:], strict=True):
        assert clinic.undo(visit, revision, "Dr Rao").chart == expected.chart


def test_a_correction_is_undone_only_once(clinic):
    visit = photographed(clinic, views=["front"])
    revision = correct(clinic, visit, MarkTooth(tooth=11, mark=1)).visit.revision
    clinic.undo(visit, revision, "Dr Rao")
    with pytest.raises(Conflict):
        clinic.undo(visit, revision, "Dr Lee")


def test_two_people_on_different_matters_both_keep_their_work(clinic):
    visit = photographed(clinic, views=["front"])
    seen = clinic.visit_details(visit).revision
    clinic.correct(visit, MarkTooth(tooth=11, mark=1), seen, "Dr Rao")
    add_photo(clinic, visit, "upper")
    view = clinic.correct(visit, MarkTooth(tooth=21, mark=2), seen, "Dr Lee")
    assert {fdi: w.author for fdi, w in view.chart.words.items()} == {11: "Dr Rao", 21: "Dr Lee"}


def test_whoever_comes_second_to_one_matter_is_told(clinic):
    visit = photographed(clinic, views=["front"])
    place = place_of(clinic.visit(visit), "front", 11)
    mark, number = MarkTooth(tooth=11, mark=1), Renumber(place=place, fdi=12)
    judge = JudgeCondition(condition="ulcer", present=True)
    by_outline = MarkTooth(tooth=place, mark=2)
    pairs = [
        (mark, mark),
        (mark, by_outline),
        (mark, number),
        (number, mark),
        (judge, judge),
        (judge, SignOff()),
    ]
    for theirs, mine in pairs:
        seen = clinic.visit_details(visit).revision
        before = clinic.correct(visit, theirs, seen, "Dr Rao")
        with pytest.raises(Conflict, match="Dr Rao"):
            clinic.correct(visit, mine, seen, "Dr Lee")
        assert clinic.visit(visit) == before


def test_nobody_signs_for_a_photo_that_they_have_not_seen(clinic):
    visit = photographed(clinic, views=["front"])
    seen = clinic.visit_details(visit).revision
    add_photo(clinic, visit, "upper")
    with pytest.raises(Conflict):
        clinic.correct(visit, SignOff(), seen, "Dr Rao")

    assert correct(clinic, visit, SignOff()).summary.signed_by == "Dr Rao"
    assert add_photo(clinic, visit, "lower").view.summary.stage == "review"


def test_signing_off_accepts_definite_findings_and_never_clears_a_tooth_not_seen_well(clinic):
    visit = photographed(clinic, views=["front", "left", "upper"])
    before = clinic.visit(visit).chart.record.chart
    after = correct(clinic, visit, SignOff(note="Recall in May")).chart.record
    assert {entry.state for entry in before.values()} == {
        *("sound", "decayed", "uncertain", "not_seen")
    }
    for fdi, entry in after.chart.items():
        assert entry.state == before[fdi].state
        assert entry.confirmed == (entry.state in ("sound", "decayed"))
    assert after.review.note == "Recall in May"


def test_an_empty_visit_cannot_be_signed_off(clinic):
    with pytest.raises(CuspidError, match="Add photos"):
        correct(clinic, photographed(clinic, views=[]), SignOff())


def test_deleting_a_photo_keeps_the_marks_on_its_teeth(clinic):
    visit = photographed(clinic, views=["front", "lower"])
    view = correct(clinic, visit, MarkTooth(tooth=36, mark=3))
    correct(clinic, visit, RemoveBox(place=place_of(view, "lower", 37)))
    assert state(clinic.delete_photo(view.photos[1].id), 36) == ("decayed", 3, True)
