import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from made_up_records import mouth, photo, record, tooth

from cuspid.dental.terms import VIEWS
from cuspid.screening.patient import PatientRecord, Review, Verdict


def entry(fdi, *photos):
    return record(photos).chart[fdi]


def test_a_tooth_in_no_photo_is_not_seen():
    chart = record([photo("front", tooth(11))]).chart
    assert chart.pop(11).state == "sound"
    assert len(chart) == 31
    assert {each.state for each in chart.values()} == {"not_seen"}


def test_a_molar_seen_only_from_the_cheek_is_not_cleared():
    molar = entry(36, photo("left", tooth(36)), photo("front", tooth(36)))
    assert (molar.state, molar.doubt) == ("uncertain", "biting_surface_not_seen")
    assert molar.surfaces == ["buccal"]


def test_an_incisor_seen_only_from_above_is_not_cleared():
    incisor = entry(11, photo("upper", tooth(11)))
    assert (incisor.doubt, incisor.surfaces) == ("outer_surface_not_seen", ["lingual"])


@pytest.mark.parametrize(
    "poor",
    [
        photo("lower", tooth(36), status="retake"),
        photo("lower", tooth(36, box=(0, 100, 80, 200))),
        photo("lower", tooth(36, box=(100, 100, 110, 110))),
    ],
    ids=["blurred", "cut off", "tiny"],
)
def test_a_tooth_not_seen_well_is_not_sound(poor):
    assert entry(36, poor, photo("left", tooth(36))).doubt == "poor_photo"


def test_part_of_a_tooth_can_show_decay_but_a_poor_photo_cannot():
    assert entry(36, photo("lower", tooth(36, 0.99, box=(0, 100, 80, 200)))).state == "decayed"
    assert entry(36, photo("lower", tooth(36, 0.99), status="retake")).state == "uncertain"


def test_sound_cheek_sides_do_not_outvote_a_decayed_biting_surface():
    sides = [photo("left", tooth(36))] * 6
    molar = entry(36, *sides, photo("lower", tooth(35), tooth(36, 0.97, deep=True)))
    assert (molar.state, molar.grade) == ("decayed", 2)
    assert (molar.sightings[0].photo, molar.sightings[0].tooth) == (6, 1)
    assert molar.surfaces == ["buccal", "occlusal"]


def test_the_sound_half_of_a_tooth_does_not_outvote_the_whole():
    half = photo("lower", tooth(36, box=(0, 100, 80, 200)))
    assert entry(36, half, photo("lower", tooth(36, 0.97))).state == "decayed"


def test_one_odd_look_at_a_surface_neither_refers_nor_is_forgotten():
    incisor = entry(11, photo("front", tooth(11, 0.98)), *[photo("front", tooth(11))] * 3)
    assert (incisor.state, incisor.grade, incisor.doubt) == ("uncertain", None, "views_disagree")


def test_a_tooth_the_grader_is_unsure_of_stays_unsure():
    assert entry(11, photo("front", tooth(11, 0.4))).doubt == "possible_decay"


@pytest.mark.parametrize(
    ("teeth", "dentition", "places"),
    [([11], "permanent", 32), ([51], "primary", 20), ([51, 16], "mixed", 52), ([None], None, 32)],
)
def test_the_chart_has_every_place_of_the_dentition(teeth, dentition, places):
    result = record([photo("front", *map(tooth, teeth))])
    assert (result.dentition, len(result.chart)) == (dentition, places)


def test_a_verdict_overrules_the_model_and_remembers_it():
    review = Review(teeth={36: Verdict(state="filled"), 55: Verdict(state="absent")})
    result = record(mouth(tooth(36, 0.99, deep=True)), review=review)
    molar = result.chart[36]
    assert (molar.state, molar.grade, molar.confirmed) == ("filled", None, True)
    assert (molar.model_state, molar.model_grade) == ("decayed", 2)
    assert (result.dentition, result.referral.advice) == ("permanent", "no_finding")
    assert PatientRecord.model_validate_json(result.model_dump_json()) == result


probabilities = st.sampled_from([0.001, 0.1, 0.4, 0.6, 0.77, 0.93, 0.995])
any_photos = st.lists(
    st.builds(
        lambda view, teeth, status, ulcer: photo(view, *teeth, status=status, ulcer=ulcer),
        st.sampled_from(VIEWS),
        st.lists(st.builds(tooth, st.sampled_from([11, 36, 55, None]), probabilities), max_size=4),
        st.sampled_from(["ok", "ok", "retake", "not_a_mouth"]),
        probabilities,
    ),
    max_size=6,
)


def conclusions(photos):
    result = record(photos)
    states = {name: each.state for name, each in (result.chart | result.conditions).items()}
    return states, result.referral.advice


@settings(derandomize=True, deadline=None, max_examples=60)
@given(any_photos)
def test_neither_the_order_of_photos_nor_taking_each_thrice_changes_anything(photos):
    assert conclusions(photos) == conclusions(photos[::-1]) == conclusions(photos * 3)


@settings(derandomize=True, deadline=None, max_examples=40)
@given(any_photos)
def test_untrusted_photos_clear_nobody_and_accuse_nobody(photos):
    states, advice = conclusions([each for each in photos if each.status != "ok"])
    assert advice == "retake"
    assert set(states.values()) <= {"uncertain", "not_seen"}


@pytest.mark.parametrize("decay", [0.6, 0.7])
@pytest.mark.parametrize(("deep", "state"), [(True, "decayed"), (False, "uncertain")])
def test_a_deep_cavity_needs_less_proof_than_early_decay(decay, deep, state):
    assert entry(36, photo("lower", tooth(36, decay, deep))).state == state
    assert record([photo("lower", tooth(None, decay, deep))]).unnumbered[0].state == state
