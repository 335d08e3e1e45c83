"""Weighted metrics on plain arrays.

`weights` has one value for each case, or a row of them for each bootstrap resample, and the result
has one value for each row. That makes a thousand resamples one call, where scikit-learn, against
which these are tested, needs a thousand. A metric that the cases leave undefined is NaN.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

CALIBRATION_BINS = 10


def ratio(top: Array, bottom: Array) -> Array:
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.asarray(np.where(bottom > 0, top / bottom, np.nan))


def mean(values: Array, weights: Array | None = None) -> Array:
    weights = _or_equal(weights, values)
    return ratio(weights @ values.astype(float), weights.sum(-1))


def macro(by_class: Array) -> Array:
    """The mean over the last axis, of the classes for which the metric is defined."""
    return ratio(np.nansum(by_class, -1), (~np.isnan(by_class)).sum(-1))


def confusion(truth: Array, answers: Array, classes: int, weights: Array | None = None) -> Array:
    """The weight of each true class (row) and answer (column)."""
    weights = _or_equal(weights, truth)
    cells = _sum_by(truth * classes + answers, classes**2, weights)
    return cells.reshape(*weights.shape[:-1], classes, classes)


def sensitivity(matrix: Array) -> Array:
    """Of each class; also called recall."""
    return ratio(_hits(matrix), matrix.sum(-1))


def specificity(matrix: Array) -> Array:
    others = matrix.sum((-2, -1))[..., None] - matrix.sum(-1)
    return 1 - ratio(matrix.sum(-2) - _hits(matrix), others)


def precision(matrix: Array) -> Array:
    """Of each class that has cases; 0 for one that is never the answer."""
    scores = np.nan_to_num(ratio(_hits(matrix), matrix.sum(-2)))
    return np.where(matrix.sum(-1) > 0, scores, np.nan)


def f1(matrix: Array) -> Array:
    """Of each class that has cases."""
    scores = ratio(2 * _hits(matrix), matrix.sum(-1) + matrix.sum(-2))
    return np.where(matrix.sum(-1) > 0, scores, np.nan)


def quadratic_kappa(matrix: Array, grades: Array | None = None) -> Array:
    """Cohen's kappa, with each disagreement costing the square of the distance between grades."""
    grades = np.arange(matrix.shape[-1]) if grades is None else grades
    costs = np.subtract.outer(grades, grades) ** 2
    by_chance = matrix.sum(-1)[..., :, None] * matrix.sum(-2)[..., None, :]
    observed = (costs * matrix).sum((-2, -1)) * matrix.sum((-2, -1))
    return 1 - ratio(observed, (costs * by_chance).sum((-2, -1)))


def sweep(positive: Array, scores: Array, weights: Array | None = None) -> tuple[Array, Array]:
    """The weight of true and of false positives as the threshold falls: from none to all."""
    weights = _or_equal(weights, scores)
    order = np.argsort(-scores, kind="stable")
    last_of_ties = np.flatnonzero(np.diff(scores[order], append=-np.inf))
    ranked = weights[..., order]
    start = [(0, 0)] * (weights.ndim - 1) + [(1, 0)]
    true, false = (
        np.pad((ranked * kind[order]).cumsum(-1)[..., last_of_ties], start)
        for kind in (positive.astype(bool), ~positive.astype(bool))
    )
    return true, false


def auroc(positive: Array, scores: Array, weights: Array | None = None) -> Array:
    true, false = sweep(positive, scores, weights)
    return ratio(np.asarray(np.trapezoid(true, false)), true[..., -1] * false[..., -1])


def average_precision(positive: Array, scores: Array, weights: Array | None = None) -> Array:
    true, false = sweep(positive, scores, weights)
    precisions = np.nan_to_num(ratio(true, true + false))[..., 1:]
    return ratio((np.diff(true) * precisions).sum(-1), true[..., -1])


def reliability(
    right: Array, confidence: Array, weights: Array | None = None
) -> tuple[Array, Array, Array]:
    """For each equal band of confidence: its weight, mean confidence and share that was right."""
    weights = _or_equal(weights, right)
    bands = np.minimum((confidence * CALIBRATION_BINS).astype(int), CALIBRATION_BINS - 1)
    size, stated, observed = (
        _sum_by(bands, CALIBRATION_BINS, weights * values) for values in (1, confidence, right)
    )
    return size, ratio(stated, size), ratio(observed, size)


def calibration_error(right: Array, confidence: Array, weights: Array | None = None) -> Array:
    """ECE: the mean gap between stated confidence and the share that was right."""
    size, stated, observed = reliability(right, confidence, weights)
    return ratio(np.nansum(size * abs(stated - observed), -1), size.sum(-1))


def error_at_coverage(
    right: Array, confidence: Array, coverage: float, weights: Array | None = None
) -> Array:
    """The share of errors left when only the most confident `coverage` of cases is answered."""
    wrong, correct = sweep(~right, confidence, weights)
    answered = wrong + correct
    quota = coverage * answered[..., -1:]
    # Cases of equal confidence that straddle the quota are answered in proportion.
    taken = np.nan_to_num(ratio(np.diff(np.minimum(answered, quota)), np.diff(answered)))
    return ratio((taken * np.diff(wrong)).sum(-1), quota[..., 0])


def _or_equal(weights: Array | None, cases: Array) -> Array:
    return np.ones(len(cases)) if weights is None else weights


def _hits(matrix: Array) -> Array:
    return np.diagonal(matrix, axis1=-2, axis2=-1)


def _sum_by(keys: Array, size: int, weights: Array) -> Array:
    return np.apply_along_axis(lambda row: np.bincount(keys, row, size), -1, weights)
