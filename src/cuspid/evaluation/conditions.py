"""Assessing a model of oral conditions, of which a photo may show several or none."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from cuspid.bundle import Bundle
from cuspid.datasets import Sample
from cuspid.datasets.classes import HEALTHY, meaning_of
from cuspid.datasets.groups import independent_units, merge_copy_labels, photo_weights
from cuspid.evaluation.assessment import Assessment, Case, answer_all
from cuspid.evaluation.figures import Scores, condition_figures
from cuspid.evaluation.metrics import Array
from cuspid.photos import load_photo


def assess_conditions(bundle: Bundle, samples: Sequence[Sample]) -> Assessment:
    """A photo has the labels of all its copies, and one with none is healthy.

    Only a photo's original is scored: its doctored copies would reward a model for their look.
    """
    labels = bundle.manifest.labels
    known, notes = _in_terms_of(labels, samples)
    side = bundle.manifest.preprocessing.detail
    known, answers = answer_all(
        lambda one: bundle.look([load_photo(one.path, side).pixels])["probabilities"][0],
        _originals(merge_copy_labels(known)),
        notes,
    )
    truth = np.array([[label in sample.labels for label in labels] for sample in known])
    scores = Scores(labels, truth, np.stack(answers), exclusive=False)
    thresholds = np.array([bundle.manifest.thresholds.get(label, 0.5) for label in labels])

    def named(present: Array) -> str:
        return ", ".join(np.array(labels)[present]) or HEALTHY

    cases = []
    for sample, true, probabilities in zip(known, truth, answers, strict=True):
        flagged = probabilities >= thresholds
        blunder = float((abs(true - probabilities) * (true != flagged)).max())
        cases.append(Case(sample, named(true), named(flagged), blunder))
    weights = np.array(photo_weights(known))
    return Assessment(
        cases,
        weights,
        np.array(independent_units(known)),
        lambda draws: condition_figures(scores, thresholds, draws * weights),
        scores,
        notes,
    )


def _originals(samples: Sequence[Sample]) -> list[Sample]:
    with_original = {sample.group for sample in samples if sample.original}
    return [sample for sample in samples if sample.original or sample.group not in with_original]


def _in_terms_of(
    labels: Sequence[str], samples: Sequence[Sample]
) -> tuple[list[Sample], list[str]]:
    known, strange = [], set[str]()
    for sample in samples:
        meanings = {name if name in labels else meaning_of(name) or name for name in sample.labels}
        if own := meanings - {*labels, HEALTHY}:
            strange |= own
        elif sample.shapes and not sample.labels:
            strange.add("regions drawn on a photo with no label of its own")
        else:
            known.append(replace(sample, labels=tuple(sorted(meanings - {HEALTHY}))))
    note = (
        f"Left out {len(samples) - len(known)} file(s) whose class the model does not know: "
        f"{'; '.join(sorted(strange))}. Rename a class with --map OLD=NEW."
    )
    return known, [note] if strange else []
