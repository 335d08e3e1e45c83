import numpy as np
import pytest
from sklearn import metrics as reference

from cuspid.evaluation import bootstrap, metrics


@pytest.mark.parametrize("seed", range(5))
def test_weighted_metrics_agree_with_scikit_learn(seed):
    random = np.random.default_rng(seed)
    truth, answers = random.integers(4, size=80), random.integers(3, size=80)
    scores = (random.random(80) + 0.3 * (truth == 1)).round(1)  # with ties
    rows = random.integers(3, size=(2, 80)) * random.random(80)  # with cases never drawn
    matrix = metrics.confusion(truth, answers, 4, rows)
    ours = [
        metrics.mean(truth == answers, rows),
        *(metrics.macro(m(matrix)) for m in (metrics.precision, metrics.sensitivity, metrics.f1)),
        metrics.specificity(matrix)[:, 1],
        metrics.quadratic_kappa(matrix),
        metrics.auroc(truth == 1, scores, rows),
        metrics.average_precision(truth == 1, scores, rows),
    ]
    for row, weights in enumerate(rows):
        given = {"sample_weight": weights}
        expected = [
            reference.accuracy_score(truth, answers, **given),
            *reference.precision_recall_fscore_support(
                truth, answers, average="macro", zero_division=0, **given
            )[:3],
            reference.recall_score(truth != 1, answers != 1, **given),
            reference.cohen_kappa_score(truth, answers, weights="quadratic", **given),
            reference.roc_auc_score(truth == 1, scores, **given),
            reference.average_precision_score(truth == 1, scores, **given),
        ]
        assert [value[row] for value in ours] == pytest.approx(expected)


def test_a_metric_without_cases_is_undefined_not_zero():
    assert np.isnan(metrics.auroc(np.ones(3, bool), np.arange(3.0)))
    matrix = metrics.confusion(np.array([0, 0]), np.array([0, 0]), 3)
    assert metrics.macro(metrics.f1(matrix)) == 1


def test_calibration_error():
    right, confidence = np.array([1, 0, 1, 1], bool), np.array([0.95, 0.95, 0.55, 1.0])
    expected = 3 / 4 * (2.9 / 3 - 2 / 3) + 1 / 4 * 0.45
    assert metrics.calibration_error(right, confidence) == pytest.approx(expected)


@pytest.mark.parametrize(("coverage", "error"), [(0.25, 0), (0.5, 0.25), (1, 0.5)])
def test_error_at_coverage_shares_out_ties(coverage, error):
    right, confidence = np.array([1, 1, 0, 0], bool), np.array([0.9, 0.8, 0.8, 0.6])
    assert metrics.error_at_coverage(right, confidence, coverage) == pytest.approx(error)


def share(right, units):
    return bootstrap.measure_with_intervals(lambda w: {"x": metrics.mean(right, w)}, units)["x"]


def test_copies_do_not_narrow_an_interval():
    right = np.arange(100) < 80
    alone = share(right, np.arange(100))
    assert (alone.low, alone.high) == pytest.approx((0.722, 0.878), abs=0.015)
    assert share(right.repeat(9), np.arange(100).repeat(9)) == alone


def test_one_patient_gives_no_interval():
    assert share(np.array([True, False]), np.zeros(2)).low is None


def test_the_paired_test_finds_a_small_steady_gain_and_no_other():
    worse, units = np.arange(200) < 100, np.arange(200)

    def p(other):
        first, second = (
            bootstrap.resample(lambda w, right=right: {"x": metrics.mean(right, w)}, units)["x"]
            for right in (worse, other)
        )
        return bootstrap.p_value(second - first)

    assert p(np.arange(200) < 110) < 0.01
    assert p(np.arange(200) >= 90) > 0.3
    assert p(worse) == 1


def test_holm():
    assert bootstrap.holm([0.04, 0.01, 0.03, 0.6]) == pytest.approx([0.09, 0.04, 0.09, 0.6])
    assert bootstrap.holm([]) == []
