"""Assessing a model that gives one class to each picture: a plain classifier, or a grader."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from cuspid.bundle import Bundle
from cuspid.bundle.runtime import Arrays
from cuspid.datasets import Sample
from cuspid.datasets.classes import class_key
from cuspid.datasets.groups import merge_copy_labels
from cuspid.dental.grade_names import grade_named, grades_named
from cuspid.errors import CuspidError
from cuspid.evaluation import metrics
from cuspid.evaluation.assessment import Assessment, Case, answer_all
from cuspid.evaluation.examples import Example, by_file, examples_of, pictures_of, weights_and_units
from cuspid.evaluation.figures import Scores, class_figures, decision_figures, open_set_figures
from cuspid.evaluation.metrics import Array

UNKNOWN = -1


def assess_classes(bundle: Bundle, samples: Sequence[Sample]) -> Assessment:
    """Pictures of a class that the model lacks count only towards its open-set figures."""
    manifest, notes = bundle.manifest, list[str]()
    grades = grades_named(manifest.labels)
    examples, outputs = _answers(bundle, examples_of(samples, teeth=bool(grades)), notes)
    if unlabelled := len({sample.path for sample in samples} - {e.sample.path for e in examples}):
        notes.append(f"{unlabelled} file(s) gave no labelled picture.")

    if grades:
        examples = [_at_most(max(grades), example) for example in examples]
    # A grade that the model never learned is still decay, which it should be marked on.
    unlearned = {grade_named(example.label) for example in examples} - {None, *(grades or ())}
    labels = (*manifest.labels, *sorted(map(str, unlearned if grades else ())))
    probabilities = np.pad(
        outputs["probabilities"], [(0, 0), (0, len(labels) - len(manifest.labels))]
    )
    truth = np.array([label_index(labels, example.label) for example in examples])
    known = truth != UNKNOWN
    if strange := sorted(
        {e.label for e, is_known in zip(examples, known, strict=True) if not is_known}
    ):
        notes.append(
            f"The model has no class for {', '.join(strange)}: it knows {', '.join(labels)}. "
            f"Those {(~known).sum()} picture(s) are left out of its accuracy. "
            "Rename a class with --map OLD=NEW."
        )
        if not known.any():
            raise CuspidError(notes[-1])

    scores = Scores(labels, np.arange(len(labels)) == truth[:, None], probabilities, exclusive=True)
    answers = probabilities.argmax(1)
    among_true = _is_a_true_label(examples, labels, answers)
    weights, units = weights_and_units(examples)

    def measure(draws: Array) -> dict[str, Array]:
        figures = class_figures(scores, draws * weights * known)
        if manifest.role == "classifier":
            by_files = metrics.confusion(truth.clip(0), answers, len(labels), draws * known)
            figures["accuracy_by_file"] = metrics.mean(truth == answers, draws * known)
            figures["macro_f1_by_file"] = metrics.macro(metrics.f1(by_files))
            figures["top_is_true"] = metrics.mean(among_true, draws * weights * known)
        if grades:
            healthy = grades.index(0)
            decay = 1 - probabilities[:, healthy]
            figures |= decision_figures(
                truth != healthy, decay, manifest.thresholds, draws * weights * known
            )
        if "similarity" in manifest.thresholds:
            limit = manifest.thresholds["similarity"]
            figures |= open_set_figures(known, outputs["similarity"], limit, draws * weights)
        return figures

    blunders = np.where(known & ~among_true, probabilities.max(1), 0).tolist()
    cases = [
        Case(
            one.sample,
            one.label if true == UNKNOWN else labels[true],
            labels[said],
            blunder,
            one.box,
        )
        for one, true, said, blunder in zip(examples, truth, answers, blunders, strict=True)
    ]
    return Assessment(cases, weights * known, units, measure, scores, notes)


def _at_most(top_grade: int, example: Example) -> Example:
    """A model's top grade means that grade or worse."""
    worse = (grade_named(example.label) or 0) > top_grade
    return replace(example, label=str(top_grade)) if worse else example


def label_index(labels: Sequence[str], name: str) -> int:
    """Which of a model's labels a class of the data is, whatever its spelling; or `UNKNOWN`."""
    grades = grades_named(labels)
    if grades and (grade := grade_named(name)) in grades:
        return grades.index(grade)
    keys = [class_key(label) for label in labels]
    return keys.index(class_key(name)) if class_key(name) in keys else UNKNOWN


def _answers(
    bundle: Bundle, examples: Sequence[Example], notes: list[str]
) -> tuple[list[Example], Arrays]:
    def answer(run: list[Example]) -> Arrays:
        outputs = bundle.look(list(pictures_of(run, bundle.manifest.preprocessing)))
        return {name: outputs[name] for name in ("probabilities", "similarity") if name in outputs}

    runs, answers = answer_all(answer, by_file(examples), notes)
    outputs = {name: np.concatenate([each[name] for each in answers]) for name in answers[0]}
    return [example for run in runs for example in run], outputs


def _is_a_true_label(examples: Sequence[Example], labels: Sequence[str], answers: Array) -> Array:
    """A photo filed under two classes shows both, so either is a fair answer."""
    merged = merge_copy_labels([example.sample for example in examples])
    fair = []
    for example, sample, answer in zip(examples, merged, answers, strict=True):
        names = (example.label,) if example.box else sample.labels
        fair.append(any(label_index(labels, name) == answer for name in names))
    return np.array(fair)
