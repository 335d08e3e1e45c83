import random

import pytest
from made_up_records import mouth, photo, record, tooth

from cuspid.screening.patient import Review, Sighting
from cuspid.screening.records import PhotoRecord


def advice(photos, **patient):
    return record(photos, **patient).referral.advice


@pytest.mark.parametrize(
    ("photos", "expected"),
    [
        (mouth(), "no_finding"),
        (mouth(tooth(36, 0.6)), "no_finding"),
        (mouth(tooth(36, 0.99)), "routine"),
        (mouth(tooth(36, 0.99, deep=True)), "soon"),
        (mouth(*(tooth(fdi, 0.99) for fdi in (16, 26, 36))), "routine"),
        (mouth(*(tooth(fdi, 0.99) for fdi in (16, 26, 36, 46))), "soon"),
        (mouth(calculus=0.99), "routine"),
        ([*mouth(), photo("other", ulcer=0.995)], "soon"),
        (mouth()[:2], "retake"),
        ([photo("lower", tooth(36, 0.99))], "routine"),
        ([], "retake"),
    ],
)
def test_the_rule(photos, expected):
    assert advice(photos) == expected


@pytest.mark.parametrize("status", ["retake", "not_a_mouth", "unreadable"])
def test_no_usable_photo_is_never_clear(status):
    result = record([PhotoRecord(path="a.jpg", status=status)])
    assert [reason.cause for reason in result.referral.reasons] == ["no_usable_photo"]
    assert (result.referral.advice, result.conditions) == ("retake", {})


def test_a_close_up_does_not_stand_for_an_arch():
    (reason,) = record([*mouth()[:2], photo("lower", tooth(31), tooth(41))]).referral.reasons
    assert (reason.cause, reason.views) == ("incomplete", ["lower"])


def test_a_suspect_without_a_number_is_kept_and_refers():
    result = record([photo("upper", tooth(None), tooth(None, 0.99, deep=True))])
    assert [(s.photo, s.tooth, s.state, s.grade) for s in result.unnumbered] == [
        (0, 1, "decayed", 2)
    ]
    assert (result.referral.advice, result.referral.reasons[0].unnumbered) == ("soon", 1)


def test_one_unnumbered_tooth_in_four_photos_is_not_four_teeth():
    assert advice([photo("upper", tooth(None, 0.99))] * 4) == "routine"


def test_a_clinician_can_dismiss_a_suspect_and_a_condition():
    photos = [*mouth(calculus=0.99), photo("other", tooth(None, 0.99))]
    review = Review(dismissed=[Sighting(photo=3, tooth=0)], conditions={"calculus": False})
    assert (advice(photos), advice(photos, review=review)) == ("routine", "no_finding")


def test_a_gap_alone_refers_only_an_adult():
    child, adult = mouth(primary=True, hypodontia=0.99), mouth(hypodontia=0.99)
    assert advice(adult) == "routine"
    assert advice(child) == advice([*child, *adult]) == advice(adult, age=8) == "no_finding"
    assert record(child).conditions["hypodontia"].state == "found"


def test_more_photos_of_a_healthy_mouth_are_not_more_false_alarms():
    rng = random.Random(0)

    def noise(centre):
        return 1 / (1 + 2.718 ** -rng.gauss(centre, 1.6))

    def noisy(view):
        teeth = (tooth(fdi, noise(-2.5)) for fdi in (11, 21, 16, 26, None, None))
        return photo(view, *teeth, gingivitis=noise(-2.5))

    def rates(repeats):
        patients = [[noisy(v) for v in ("front", "upper") * repeats] for _ in range(150)]
        referred = sum(advice(photos) in ("soon", "routine") for photos in patients)
        any_photo = sum(any(each.findings for each in photos) for photos in patients)
        return referred, any_photo

    (few, naive_few), (many, naive_many) = rates(1), rates(8)
    assert naive_many > 3 * naive_few
    assert many <= few
