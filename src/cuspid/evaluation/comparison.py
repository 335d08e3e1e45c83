"""Several models side by side: means over seeds and folds, and paired tests against the first."""

import hashlib
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from cuspid.bundle import Figure
from cuspid.errors import CuspidError
from cuspid.evaluation import metrics
from cuspid.evaluation.assessment import Assessment
from cuspid.evaluation.bootstrap import holm, interval, measure_with_intervals, p_value, resample
from cuspid.evaluation.metrics import Array
from cuspid.files import replacing

FORMAT_VERSION = 1


@dataclass
class Trial:
    """One trained model: each figure on its test cases, then on each resample of them."""

    resamples: dict[str, Array]
    cases: str
    """A digest. Trials with the same one were resampled alike, and can be paired."""
    units: int

    @classmethod
    def of(cls, assessment: Assessment) -> Self:
        cases = [(case.sample.path.name, case.box, case.truth) for case in assessment.cases]
        digest = hashlib.sha256(ascii((cases, assessment.units.tolist())).encode()).hexdigest()
        resamples = resample(assessment.measure, assessment.units)
        return cls(resamples, digest, len(np.unique(assessment.units)))

    def save(self, path: Path) -> None:
        with replacing(path) as partial:
            names, values = zip(*self.resamples.items(), strict=True)
            sizes = [FORMAT_VERSION, self.units]
            np.savez_compressed(partial, sizes=sizes, cases=self.cases, names=names, values=values)

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            with np.load(path) as saved:
                version, units = saved["sizes"].tolist()
                if version > FORMAT_VERSION:
                    raise CuspidError(f"{path} was made by a newer Cuspid. Upgrade Cuspid.")
                resamples = dict(zip(saved["names"].tolist(), saved["values"], strict=True))
                return cls(resamples, str(saved["cases"]), units)
        except (ValueError, KeyError, EOFError, zipfile.BadZipFile) as error:
            raise CuspidError(f"{path} is damaged. Delete it to measure again.") from error


Trials = Sequence[Sequence[Trial]]
"""Of one arm: by seed, then by fold."""


@dataclass(frozen=True)
class Result:
    figures: dict[str, Figure]
    units: int
    """The patients or distinct photos that it was tested on."""
    difference: Figure | None = None
    """From the first arm; None for that arm, and where the test cases differ."""
    p_value: float | None = None
    """Corrected by Holm's method over all the arms."""


def compare_arms(arms: Sequence[Trials], tested: str) -> list[Result]:
    """The figures of each arm, and its difference from the first in the figure `tested`."""
    pooled = [_pool(trials, number) for number, trials in enumerate(arms)]
    cases = [[trial.cases for trial in trials[0]] for trials in arms]
    differences = {
        number: pooled[number][tested] - pooled[0][tested]
        for number in range(1, len(arms))
        if cases[number] == cases[0] and tested in pooled[number] and tested in pooled[0]
    }
    corrected = dict(
        zip(differences, holm([p_value(d) for d in differences.values()]), strict=True)
    )
    return [
        Result(
            {name: interval(values) for name, values in pooled[number].items()},
            sum(trial.units for trial in trials[0]),
            interval(differences[number]) if number in differences else None,
            corrected.get(number),
        )
        for number, trials in enumerate(arms)
    ]


def paired_differences(model: Assessment, other: Assessment) -> dict[str, Figure]:
    """Each figure of `model` less that of `other`, both scored on the same resamples."""
    first, second = ([(c.sample.path, c.box) for c in each.cases] for each in (model, other))
    if first != second or not np.array_equal(model.weights, other.weights):
        raise CuspidError("The two models do not answer the same cases. Give two of one kind.")

    def measure(draws: Array) -> dict[str, Array]:
        ours, theirs = model.measure(draws), other.measure(draws)
        return {name: values - theirs[name] for name, values in ours.items() if name in theirs}

    return measure_with_intervals(measure, model.units)


def _pool(trials: Trials, arm: int) -> dict[str, Array]:
    """The mean over folds and seeds. Each resample also redraws the seeds, for their luck."""
    everyone = [trial.resamples for folds in trials for trial in folds]
    seeds, length = len(trials), len(next(iter(everyone[0].values())))
    drawn = np.random.default_rng(arm).integers(seeds, size=(length, seeds))
    drawn[0] = range(seeds)
    pooled = {}
    for name in (name for name in everyone[0] if all(name in each for each in everyone)):
        values = np.array([[trial.resamples[name] for trial in folds] for folds in trials])
        by_seed = metrics.macro(values.transpose(2, 0, 1))
        pooled[name] = metrics.macro(np.take_along_axis(by_seed, drawn, 1))
    return {name: values for name, values in pooled.items() if not np.isnan(values[0])}
