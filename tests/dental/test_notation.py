import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cuspid.dental import notation
from cuspid.dental.notation import ALL_TEETH, format_tooth, mirrored, parse_tooth


@pytest.mark.parametrize(
    ("fdi", "universal", "palmer", "name"),
    [
        (18, "1", "UR8", "upper right third molar"),
        (21, "9", "UL1", "upper left central incisor"),
        (38, "17", "LL8", "lower left third molar"),
        (44, "28", "LR4", "lower right first premolar"),
        (55, "A", "URE", "upper right primary second molar"),
        (63, "H", "ULC", "upper left primary canine"),
        (75, "K", "LLE", "lower left primary second molar"),
        (81, "P", "LRA", "lower right primary central incisor"),
    ],
)
def test_known_teeth(fdi, universal, palmer, name):
    assert format_tooth(fdi, "universal") == universal
    assert format_tooth(fdi, "palmer") == palmer
    assert notation.tooth_name(fdi) == name


@pytest.mark.parametrize("system", ["fdi", "universal", "palmer"])
def test_every_tooth_survives_writing_and_reading(system):
    assert len(set(ALL_TEETH)) == 52
    assert [parse_tooth(format_tooth(t, system).lower(), system) for t in ALL_TEETH] == [*ALL_TEETH]


def test_a_mirror_swaps_only_the_side():
    assert [mirrored(tooth) for tooth in (16, 26, 31, 48, 54, 75)] == [26, 16, 41, 38, 64, 85]


def test_a_chart_puts_the_patients_right_first():
    assert notation.arch_teeth("lower", primary=True) == (85, 84, 83, 82, 81, 71, 72, 73, 74, 75)


@settings(derandomize=True)
@given(st.text(max_size=3) | st.integers(0, 99).map(str))
def test_text_is_a_tooth_only_if_it_is_that_tooths_number(text):
    tooth = parse_tooth(text)
    assert tooth is None or (tooth in ALL_TEETH and str(tooth) == text.strip())
