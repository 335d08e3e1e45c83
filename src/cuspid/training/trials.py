"""Running a study: each arm, seed and fold is one training run, measured on shared resamples."""

import hashlib
import logging
import tempfile
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from cuspid.datasets import Dataset, Sample
from cuspid.datasets.groups import independent_units, photo_numbers
from cuspid.datasets.splits import k_fold, split_dataset
from cuspid.errors import CuspidError, unknown_name
from cuspid.evaluation import assess
from cuspid.evaluation.bootstrap import resample
from cuspid.evaluation.comparison import Trial
from cuspid.evaluation.examples import balanced_choice, thinned
from cuspid.training.papers.dchp import DchpRecipe
from cuspid.training.papers.recipe import of_teeth
from cuspid.training.papers.teach import teach_class
from cuspid.training.pipeline import train_run
from cuspid.training.recipe import Recipe
from cuspid.training.registry import find_recipe
from cuspid.training.study import Arm, Study

log = logging.getLogger(__name__)


def recipes_of(study: Study) -> list[Recipe]:
    """The recipe of each arm, all with the shares of the first one's split."""
    recipes = [find_recipe(arm.recipe).changed(study.settings | arm.settings) for arm in study.arms]
    if not recipes[0].fractions[2]:
        raise CuspidError("A comparison needs a test part. Give it a share of `fractions`.")
    for arm, recipe in zip(study.arms, recipes, strict=True):
        if arm.leave_out and not (isinstance(recipe, DchpRecipe) and recipe.split == "grouped"):
            raise CuspidError(f"{arm.title}: leave_out needs the dchp recipe and a grouped split.")
    return [recipe.changed({"fractions": recipes[0].fractions}) for recipe in recipes]


def run_study(study: Study, dataset: Dataset, out: Path) -> list[list[list[Trial]]]:
    """The trials by arm, seed and fold. Whatever `out` holds of them already is kept."""
    recipes = recipes_of(study)
    for arm in study.arms:
        if arm.leave_out not in (None, *dataset.classes):
            raise unknown_name("class", str(arm.leave_out), dataset.classes)
    if study.copies_per_photo:
        dataset = _fewer_copies(dataset, study.copies_per_photo, study.split_seed)
    splits = {recipe.split: recipe for recipe in recipes}
    folds = {method: _folds(study, recipe, dataset) for method, recipe in splits.items()}

    def trial(arm: Arm, recipe: Recipe, seed: int, fold: int) -> Trial:
        log.info("%s, seed %d, fold %d", arm.title, seed, fold + 1)
        folder = out / "runs" / arm.folder / f"seed-{seed}-fold-{fold + 1}"
        return _trial(study, arm, recipe.changed({"seed": seed}), folds[recipe.split][fold], folder)

    return [
        [
            [trial(arm, recipe, seed, fold) for fold in range(study.folds or 1)]
            for seed in range(recipe.seed, recipe.seed + study.seeds)
        ]
        for arm, recipe in zip(study.arms, recipes, strict=True)
    ]


def _fewer_copies(dataset: Dataset, most: int, seed: int) -> Dataset:
    photos, seen, kept = photo_numbers(dataset.samples), Counter[int](), []
    for index in np.random.default_rng(seed).permutation(len(photos)):
        seen[photos[index]] += 1
        if seen[photos[index]] <= most:
            kept.append(index)
    return replace(dataset, samples=tuple(dataset.samples[index] for index in sorted(kept)))


def _folds(study: Study, recipe: Recipe, dataset: Dataset) -> list[Dataset]:
    seed, method = study.split_seed, recipe.split
    if study.folds:
        splits = k_fold(dataset, study.folds, seed, method, recipe.fractions[1])
    else:
        splits = [split_dataset(dataset, recipe.fractions, seed, method)]
    if not (count := study.held_out_examples):
        return splits

    def thin(split: Dataset) -> Dataset:
        valid, test = (
            thinned(samples, of_teeth(split), count, seed)
            for samples in (split.part("valid"), split.part("test"))
        )
        return replace(split, samples=(*split.part("train"), *valid, *test))

    return [thin(split) for split in splits]


def _trial(study: Study, arm: Arm, recipe: Recipe, dataset: Dataset, folder: Path) -> Trial:
    dataset, strangers = _without(dataset, arm.leave_out)
    run = train_run(recipe, dataset, folder)
    asked = ascii((run.bundle.manifest.sha256, arm.small_test, study.shots, len(strangers)))
    saved = folder / f"resamples-{hashlib.sha256(asked.encode()).hexdigest()[:8]}.npz"
    if saved.exists():
        return Trial.load(saved)

    test = dataset.part("test")
    shots, strangers = _take_shots(strangers, study.shots, recipe.seed)
    assessment = assess(run.bundle, [*test, *strangers])
    trial = Trial.of(assessment)
    if arm.small_test:
        truths = np.array([case.truth for case in assessment.cases])
        chosen = np.isin(range(len(truths)), balanced_choice(truths, arm.small_test, 0))
        small = resample(lambda draws: assessment.measure(draws * chosen), assessment.units)
        if "accuracy" in small:
            trial.resamples["small_test_accuracy"] = small["accuracy"]
    if arm.leave_out:
        with tempfile.TemporaryDirectory() as scratch:
            paths = [shot.path for shot in shots]
            taught = teach_class(run, paths, arm.leave_out, Path(scratch) / "taught")
            for name, samples in (("taught_recall", strangers), ("accuracy_after_teaching", test)):
                trial.resamples[name] = Trial.of(assess(taught.bundle, samples)).resamples[
                    "accuracy"
                ]
    trial.save(saved)
    return trial


def _without(dataset: Dataset, label: str | None) -> tuple[Dataset, list[Sample]]:
    """The data with no trace of a class; and that class's photos, less any filed under two."""
    if label is None:
        return dataset, []
    pairs = list(zip(independent_units(dataset.samples), dataset.samples, strict=True))
    touched = {unit for unit, sample in pairs if label in sample.labels}
    others = {unit for unit, sample in pairs if sample.labels != (label,)}
    rest = replace(
        dataset,
        classes=tuple(name for name in dataset.classes if name != label),
        samples=tuple(sample for unit, sample in pairs if unit not in touched),
    )
    strangers = [sample for unit, sample in pairs if unit not in others]
    if not strangers:
        raise CuspidError(f"No photo is of {label!r} alone, so that class cannot be left out.")
    return rest, strangers


def _take_shots(
    samples: Sequence[Sample], count: int, seed: int
) -> tuple[list[Sample], list[Sample]]:
    """One file from each of `count` units, and the files of all the other units."""
    units = independent_units(samples)
    if not samples:
        return [], []
    if max(units) < count:
        raise CuspidError(f"Teaching from {count} photos leaves none to test on. Lower `shots`.")
    chosen = np.random.default_rng(seed).permutation(max(units) + 1)[:count].tolist()
    rest = [sample for unit, sample in zip(units, samples, strict=True) if unit not in chosen]
    return [samples[units.index(unit)] for unit in chosen], rest
