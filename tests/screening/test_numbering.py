"""Alignment, dentition, reconciling and correcting, on evidence that is made by hand."""

import itertools

import numpy as np
import pytest

from cuspid.dental.notation import arch_teeth, mirrored
from cuspid.errors import CuspidError
from cuspid.screening import alignment
from cuspid.screening.numbering import PLACES, number_photos, renumber
from cuspid.screening.reconcile import CONTRADICTED, reconcile
from cuspid.screening.records import PhotoRecord, ToothRecord

UPPER = list(arch_teeth("upper")[1:-1])
LOWER = list(arch_teeth("lower")[1:-1])
MILK = list(arch_teeth("upper", primary=True))


def tooth(fdi, view="front", resembles=None):
    """In its true place: in a row from the front, and on a horseshoe from below."""
    arch, slot, _ = PLACES[fdi]
    x, y = 50 * slot, 60 * arch
    if view in ("upper", "lower"):
        angle = (slot - 7.5) / 4.5
        x, y = 400 + 225 * np.sin(angle), 400 - 225 * np.cos(angle)
    return ToothRecord(
        box=(int(x), int(y), int(x) + 50, int(y) + 50),
        score=0.9,
        grade=0,
        grade_probabilities=(1, 0, 0, 0),
        resembles={fdi: 0.98} if resembles is None else resembles,
    )


def photo(looks, view="front", changed=None, **fields):
    teeth = [tooth(fdi, view, (changed or {}).get(fdi)) for fdi in looks]
    return PhotoRecord(path=view, status="ok", view=view, teeth=teeth, **fields)


def numbers(record):
    return [each.fdi for each in record.teeth]


def numbered(record):
    return number_photos([record])[0]


def test_alignment_equals_a_count_of_every_possibility():
    random = np.random.default_rng(0)
    boxes = np.array([[0, 0, 10, 10], [10, 0, 20, 10], [31, 0, 40, 10]], float)
    evidence, outside = random.random((3, 16)), random.random(3)
    steps = alignment._step_odds(alignment.gaps_between(boxes))
    expected, total = np.zeros((3, 16)), 0
    for slots in itertools.product([None, *range(16)], repeat=3):
        taken = [(index, slot) for index, slot in enumerate(slots) if slot is not None]
        weight = np.prod([outside[i] if s is None else evidence[i, s] for i, s in enumerate(slots)])
        for (first, here), (second, there) in itertools.pairwise(taken):
            weight *= steps[first, second, there - here] if there > here else 0
        total += weight
        for place in taken:
            expected[place] += weight
    assert np.allclose(alignment.align(boxes, evidence, outside), expected / total)


@pytest.mark.parametrize(
    "view, teeth", [("front", UPPER + LOWER), ("upper", UPPER), ("upper", MILK)]
)
def test_a_clear_arch_is_numbered_in_any_order(view, teeth):
    shuffled = np.random.default_rng(0).permutation(teeth).tolist()
    assert numbers(numbered(photo(shuffled, view))) == shuffled


def test_neighbours_overrule_one_misread_tooth():
    assert numbers(numbered(photo(UPPER, changed={13: {14: 0.7, 13: 0.28}}))) == UPPER


@pytest.mark.parametrize("space, slot", [(0, 13), (50, 14)])
def test_a_gap_decides_between_equal_evidence(space, slot):
    boxes = np.array([[0, 0, 50, 50], [50 + space, 0, 100 + space, 50]], float)
    evidence = np.zeros((2, 16))
    evidence[0, 12], evidence[1, 13:15] = 1, 0.5
    assert alignment.align(boxes, evidence, np.full(2, 0.001))[1, slot] > 0.8


def test_a_lone_premolar_between_canine_and_molar_gets_no_number():
    record = photo([21, 22, 23, 24, 25], changed={24: {24: 0.5, 25: 0.5}, 25: {26: 0.99}})
    assert numbers(numbered(record)) == [21, 22, 23, None, 26]


def test_a_part_arch_that_could_lie_either_way_gets_no_numbers():
    doubt = {fdi: {fdi: 0.5, fdi + 1: 0.5} for fdi in (24, 25, 26)}
    assert numbers(numbered(photo([24, 25, 26], changed=doubt))) == [None] * 3


def test_teeth_outside_the_arch_get_no_number():
    record = photo(UPPER[1:], "upper")
    stray = tooth(17, "upper", {17: 0.002})
    record = record.model_copy(update={"teeth": [*record.teeth, stray]})
    assert numbers(numbered(record)) == [*UPPER[1:], None]


def test_a_mirror_swaps_sides_and_an_unknown_side_gives_no_number():
    assert numbers(numbered(photo(UPPER, "upper", mirrored=True))) == list(map(mirrored, UPPER))
    assert set(numbers(numbered(photo(UPPER, "upper", mirrored=None)))) == {None}


def test_mixed_dentition_keeps_each_tooth_in_its_own():
    teeth = [16, 55, 54, 53, 52, 11, 21, 62, 63, 64, 65, 26]
    assert numbers(numbered(photo(teeth, "upper"))) == teeth


def test_a_doubtful_box_behind_a_primary_arch_is_no_permanent_molar():
    record = photo([*MILK, 26], "upper", {26: {26: 0.4, 65: 0.3}})
    assert numbers(numbered(record)) == [*MILK, None]


def test_a_tooth_found_twice_does_not_shift_the_count():
    record = photo(UPPER[:-1], "upper")
    twin = record.teeth[-1].model_copy(update={"score": 0.5, "resembles": {27: 0.6, 26: 0.4}})
    twin = twin.model_copy(update={"box": tuple(np.add(twin.box, (0, 15, 0, 15)).tolist())})
    record = record.model_copy(update={"teeth": [*record.teeth, twin]})
    assert numbers(numbered(record)) == [*UPPER[:-1], None]


def test_other_photos_settle_the_dentition():
    unsure = photo([53, 52, 51], "right", {fdi: {fdi: 0.4, fdi - 40: 0.58} for fdi in MILK[2:5]})
    assert not {53, 52, 51} & set(numbers(numbered(unsure)))
    together = reconcile([unsure, photo(MILK, "upper")])
    assert numbers(together[0]) == [53, 52, 51]
    assert reconcile(together) == together


@pytest.mark.parametrize("said_mirror", [False, True])
def test_a_gap_on_the_other_side_withdraws_the_numbers(said_mirror):
    teeth = [fdi for fdi in UPPER if fdi != 24]
    photos = [
        photo(teeth),
        photo(teeth, "upper", mirrored=said_mirror),
        photo([12, 11, 21, 22], "upper", mirrored=said_mirror),
        photo(LOWER, "lower", mirrored=said_mirror),
    ]
    together = reconcile(photos)
    front, upper, part, lower = together
    assert numbers(front) == teeth
    assert None not in numbers(lower)
    assert numbers(upper) == ([None] * len(teeth) if said_mirror else teeth)
    assert upper.notes == part.notes == [CONTRADICTED] * said_mirror
    assert reconcile(together) == together


def test_a_gap_that_other_photos_show_mends_a_miscount():
    present = [fdi for fdi in UPPER if fdi != 22]
    miscounted = {fdi: {fdi: 0.7, fdi + 1: 0.3} for fdi in (22, 23, 24)}
    side = photo([11, 21, 22, 23, 24], "left", miscounted)
    assert numbers(numbered(side)) == [11, 21, 22, 23, 24]
    together = reconcile([side, photo(present), photo(present, "upper")])
    assert numbers(together[0]) == [11, 21, 23, 24, 25]


def test_a_tooth_missed_in_one_photo_contradicts_nothing():
    photos = [photo(UPPER), photo([fdi for fdi in UPPER if fdi != 24], "upper")]
    assert None not in numbers(reconcile(photos)[1])


def test_a_correction_shifts_its_arch_and_leaves_the_other():
    record = numbered(photo([13, 12, 11, 21, 22, 42, 41, 31]))
    assert numbers(renumber(record, {2: 21})) == [12, 11, 21, 22, 23, 42, 41, 31]


def test_a_correction_settles_an_unknown_side():
    corrected = renumber(numbered(photo(UPPER, "upper", mirrored=None)), {1: 26})
    assert corrected.mirrored
    assert numbers(corrected) == list(map(mirrored, UPPER))


def test_a_correction_can_change_the_dentition_or_the_arch():
    record = numbered(photo(UPPER[2:-2], "upper"))
    assert numbers(renumber(record, {0: 55})) == MILK
    assert numbers(renumber(record, {0: 45})) == LOWER[2:-2]


def test_a_tooth_drawn_by_hand_is_counted_in():
    record = numbered(photo(UPPER, "upper", {25: {}}))
    assert numbers(renumber(record, {0: 17})) == UPPER


def test_corrections_stand_even_out_of_order():
    result = numbers(renumber(numbered(photo(UPPER)), {3: 13, 4: 14}))
    assert result[3:5] == [13, 14]
    given = [fdi for fdi in result if fdi]
    assert len(set(given)) == len(given)


@pytest.mark.parametrize("fixed", [{0: 19}, {40: 11}, {0: 11, 1: 11}])
def test_impossible_corrections_are_refused(fixed):
    with pytest.raises(CuspidError):
        renumber(photo(UPPER), fixed)
