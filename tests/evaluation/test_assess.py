"""`assess`, on models whose answers are scripted, so that every figure can be worked by hand."""

from dataclasses import dataclass

import numpy as np
import pytest
from PIL import Image

from cuspid.bundle import Manifest, Preprocessing
from cuspid.datasets import Sample, Shape
from cuspid.dental.grade_names import grades_named
from cuspid.evaluation import assess, detection
from cuspid.evaluation.comparison import paired_differences
from cuspid.evaluation.examples import balanced_choice
from cuspid.screening.teeth import FoundTeeth


@dataclass
class Scripted:
    """Answers a picture of grey level n with row n."""

    manifest: Manifest
    rows: list

    def look(self, pictures):
        return {"probabilities": np.array([self.rows[int(np.median(one))] for one in pictures])}


def model(role, labels, rows, **thresholds):
    form = Preprocessing(size=(8, 8))
    manifest = Manifest(
        name="m", role=role, labels=labels, preprocessing=form, thresholds=thresholds
    )
    return Scripted(manifest, rows)


@pytest.fixture
def photo(tmp_path):
    def draw(levels, *labels, **fields):
        """Upright stripes of the grey levels."""
        path = tmp_path / f"{len(list(tmp_path.iterdir()))}.png"
        Image.fromarray(np.array([levels], np.uint8).repeat(20, 0).repeat(20, 1)).save(path)
        return Sample(path, labels, **fields)

    return draw


def values(assessment, *names):
    return pytest.approx([assessment.figures[name].value for name in names], abs=1e-4)


def test_a_photo_counts_once_however_often_it_was_copied(photo):
    samples = [photo([0], "A_a", group=0) for _ in range(7)]
    samples += [photo([0], "b", group=1), photo([1], "b", group=2), photo([1], "a a", group=2)]
    result = assess(model("classifier", ("a a", "b"), [[0.9, 0.1], [0.2, 0.8]]), samples)
    assert values(result, "accuracy_by_file", "accuracy", "top_is_true") == [0.8, 0.5, 2 / 3]


def test_two_models_are_compared_case_by_case(photo):
    samples = [photo([level], "a") for level in [0] * 6 + [1] * 2 + [2] * 4]
    right, wrong = [0.9, 0.1], [0.1, 0.9]
    better, worse = (
        assess(model("classifier", ("a", "b"), [right, middle, wrong]), samples)
        for middle in (right, wrong)
    )
    lead = paired_differences(better, worse)["accuracy"]
    assert (lead.value, lead.low) == (0.1667, 0)  # no resample can favour the worse


def test_a_grader_is_scored_by_tooth_and_its_top_grade_means_that_or_worse(photo):
    shapes = [Shape(f"grade {g}", (n / 4, 0, (n + 1) / 4, 1)) for n, g in enumerate([0, 0, 1, 3])]
    rows = [[0.9, 0.1, 0], [0.6, 0.4, 0], [0.85, 0.15, 0], [0.1, 0.2, 0.7]]
    grader = model("grader", ("0", "1", "2"), rows, sound=0.2, decayed=0.6)
    result = assess(grader, [photo([0, 1, 2, 3], shapes=tuple(shapes))])
    assert values(result, "caries_auroc", "accuracy", "sensitivity/2") == [0.75, 0.75, 1]
    assert values(result, "coverage", "decayed_called_sound", "error_when_sure") == [
        0.75,
        0.5,
        1 / 3,
    ]
    assert values(result, "confidence/0", "confidence_sd/0") == [0.75, 0.15]


def test_conditions_are_scored_on_originals_with_the_labels_of_all_copies(photo):
    rows = [[0.1, 0.1], [0.2, 0.9], [0.4, 0.1]]
    samples = [
        photo([0]),
        photo([1], "Healthy"),
        photo([1], "Data caries", group=5),
        photo([0], "Mouth Ulcer", group=5, original=False),
        photo([2], "ulcer"),
        photo([2], "braces"),
    ]
    result = assess(model("conditions", ("caries", "ulcer"), rows, caries=0.5, ulcer=0.5), samples)
    assert len(result.cases) == 4
    assert values(result, "top_is_true", "healthy_left_clear", "diseased_flagged") == [0.5] * 3
    assert values(result, "sensitivity/caries", "specificity/ulcer") == [0, 0.5]
    assert values(result, "ece/caries", "ece/ulcer") == [0.275, 0.4]
    assert "braces" in result.notes[0]


def test_a_second_box_on_one_tooth_is_a_false_one(photo, monkeypatch):
    teeth = [(0, 0, 0.4, 0.4), (0.5, 0.5, 0.9, 0.9)]
    found = np.array([teeth[0], teeth[0], (0.5, 0.5, 0.6, 0.6)])
    monkeypatch.setattr(detection, "find_teeth", lambda *_: FoundTeeth(found, np.ones(3)))
    sample = photo([0], shapes=tuple(Shape("Tooth", box) for box in teeth))
    result = assess(model("finder", ("tooth",), []), [sample])
    assert values(result, "precision", "recall", "f1") == [1 / 3, 0.5, 0.4]
    assert result.cases[0].missed == [teeth[1]]


def test_a_balanced_choice_takes_all_of_a_rare_class_and_grows_by_adding():
    classes = np.array([0] * 50 + [1] * 20 + [2] * 3)
    few, more = balanced_choice(classes, 13, 0), balanced_choice(classes, 23, 0)
    assert np.bincount(classes[few]).tolist() == [5, 5, 3]
    assert set(few) < set(more)


@pytest.mark.parametrize(
    ("labels", "grades"),
    [
        (["Class 0", "grade_2", "3 (root stump)"], (0, 2, 3)),
        (["1", "2"], None),
        (["0", "10"], None),
        (["0", "grade 0"], None),
        (["0", "1", "ulcer"], None),
    ],
)
def test_grades_named(labels, grades):
    assert grades_named(labels) == grades
