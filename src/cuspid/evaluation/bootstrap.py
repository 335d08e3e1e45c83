"""Intervals and paired tests that resample whole patients or copy groups, never single files."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from cuspid.bundle import Figure
from cuspid.evaluation.metrics import Array

FEW_UNITS = 30
"""With fewer patients or photos than this, intervals come out too narrow."""
RESAMPLES = 2000
_ROWS_AT_ONCE = 100

Measure = Callable[[Array], dict[str, Array]]
"""From the times that each case is drawn, a row for each resample, to named metrics."""


def resample(measure: Measure, units: Array, resamples: int = RESAMPLES) -> dict[str, Array]:
    """Each metric on the cases as they are, then on each resample.

    Equal `units` get equal resamples, so the results of two models can be subtracted.
    """
    results = [measure(draws) for draws in _draws(units, resamples)]
    return {name: np.concatenate([result[name] for result in results]) for name in results[0]}


def interval(values: Array) -> Figure:
    """One result of `resample` as a value with its 95% percentile interval."""
    defined = values[1:][~np.isnan(values[1:])]
    if not len(defined):
        return Figure(value=round(float(values[0]), 4))
    value, low, high = np.round([values[0], *np.quantile(defined, [0.025, 0.975])], 4).tolist()
    return Figure(value=value, low=low, high=high)


def measure_with_intervals(measure: Measure, units: Array) -> dict[str, Figure]:
    """Every metric that the cases define. One unit alone gives no interval."""
    results = resample(measure, units, RESAMPLES if len(np.unique(units)) > 1 else 0)
    return {name: interval(values) for name, values in results.items() if not np.isnan(values[0])}


def p_value(differences: Array) -> float:
    """Two-sided, for no difference: how often the resampled differences reach the other sign."""
    defined = differences[1:][~np.isnan(differences[1:])]
    rarer = min(int((defined <= 0).sum()), int((defined >= 0).sum()))
    return min(1.0, 2 * (rarer + 1) / (len(defined) + 1))


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's correction, which bounds the chance of any false finding among the comparisons."""
    order = np.argsort(p_values)
    scaled = np.asarray(p_values)[order] * np.arange(len(order), 0, -1)
    corrected = np.minimum(np.maximum.accumulate(scaled), 1)[np.argsort(order)]
    return [float(value) for value in corrected]


def _draws(units: Array, resamples: int) -> Iterator[Array]:
    yield np.ones((1, len(units)))
    distinct, unit_of = np.unique(units, return_inverse=True)
    random, count = np.random.default_rng(0), len(distinct)
    for done in range(0, resamples, _ROWS_AT_ONCE):
        rows = min(_ROWS_AT_ONCE, resamples - done)
        yield random.multinomial(count, np.full(count, 1 / count), rows)[:, unit_of].astype(float)
