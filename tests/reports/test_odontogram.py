import re
from itertools import combinations
from xml.etree import ElementTree

import pytest

from cuspid.reports.marks import chart_mark
from cuspid.reports.mouth_map import drawn_teeth
from cuspid.reports.odontogram import odontogram
from cuspid.reports.palette import PALETTE
from cuspid.screening.patient import ChartEntry

ENTRIES = [
    *(ChartEntry(state=state) for state in ("sound", "not_seen", "filled", "missing", "absent")),
    *(ChartEntry(state="decayed", grade=grade) for grade in (None, 1, 2, 3)),
    ChartEntry(state="uncertain", doubt="possible_decay"),
    ChartEntry(state="uncertain", doubt="biting_surface_not_seen"),
]


def teeth_of(svg):
    groups = ElementTree.fromstring(svg).iterfind(".//*[@data-fdi]")
    return {int(group.get("data-fdi")): group for group in groups}


def place(tooth):
    return [float(value) for value in re.findall(r"-?[\d.]+", tooth.get("transform"))]


def test_the_patients_right_is_on_the_left_and_the_upper_arch_on_top():
    teeth = teeth_of(odontogram({}, dentition="mixed"))
    assert len(teeth) == 52
    for fdi, tooth in teeth.items():
        x, y = place(tooth)
        assert (x < 0) == (fdi // 10 in (1, 4, 5, 8))
        assert (y < 0) == (fdi // 10 in (1, 2, 5, 6))
    assert place(teeth[18]) < place(teeth[11]) < place(teeth[21]) < place(teeth[28])


@pytest.mark.parametrize(
    ("notation", "numbers"),
    [("fdi", ["16", "75"]), ("universal", ["3", "K"]), ("palmer", ["6", "E"])],
)
def test_teeth_are_numbered_in_the_chosen_notation(notation, numbers):
    teeth = teeth_of(odontogram({16: ChartEntry(), 75: ChartEntry()}, notation))
    assert [teeth[fdi].findtext("{*}text") for fdi in (16, 75)] == numbers


def test_no_two_states_differ_by_colour_alone():
    for first, second in combinations(ENTRIES, 2):
        assert chart_mark(first, 2).symbol != chart_mark(second, 2).symbol


def test_a_page_that_forbids_inline_styles_can_show_it():
    assert "style" not in odontogram(dict(zip((11, 12, 13, 14, 15), ENTRIES, strict=False)))


def test_the_patients_map_keeps_both_teeth_of_one_place_when_both_were_seen():
    chart = {fdi: ChartEntry() for fdi in (12, 13, 18, 52, 53)}
    chart |= {11: ChartEntry(state="sound"), 51: ChartEntry(state="decayed", grade=1)}
    assert drawn_teeth(chart, 2) == {("upper", "right"): [51, 11, 52, 53]}


def luminance(colour):
    red, green, blue = (
        ((value / 255 + 0.055) / 1.055) ** 2.4 for value in bytes.fromhex(colour[1:])
    )
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


@pytest.mark.parametrize("tone", ["brand", "good", "warn", "bad", "unsure"])
def test_each_tone_can_be_read_on_its_tint(tone):
    assert (luminance(PALETTE[f"{tone}-tint"]) + 0.05) / (luminance(PALETTE[tone]) + 0.05) >= 4.5
