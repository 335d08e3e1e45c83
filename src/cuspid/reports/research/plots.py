"""Plots as SVG files, ready for a page or a paper."""

import io
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure as Canvas
from matplotlib.rcsetup import cycler

from cuspid.bundle import Figure
from cuspid.evaluation import metrics
from cuspid.evaluation.figures import Scores
from cuspid.evaluation.metrics import Array
from cuspid.reports.palette import PALETTE, SERIES

_STYLE: dict[Any, Any] = {
    "axes.edgecolor": PALETTE["faint"],
    "axes.prop_cycle": cycler(linestyle=["-", "--", ":"]) * cycler(color=SERIES),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "font.size": 9,
    "legend.frameon": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "cuspid",
    "text.color": PALETTE["ink"],
    "text.parse_math": False,
}
_UNIT = (-0.01, 1.01)


@contextmanager
def _plot(file: io.StringIO, size: tuple[float, float] = (4.4, 3.7), **axes: Any) -> Iterator[Axes]:
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # the viewer's fonts draw the text
        canvas = Canvas(size, layout="constrained")
        yield canvas.add_subplot(**axes)
        canvas.savefig(file, format="svg", metadata={"Date": None})


def _short(name: str, most: int = 24) -> str:
    return name if len(name) <= most else f"{name[: most - 1]}…"


def confusion_matrix(labels: Sequence[str], matrix: Array) -> str:
    shares = np.nan_to_num(metrics.ratio(matrix, matrix.sum(1, keepdims=True)))
    colours = LinearSegmentedColormap.from_list("", [PALETTE["wash"], PALETTE["brand"]])
    places, names = range(len(labels)), [_short(label) for label in labels]
    with _plot(file := io.StringIO(), xlabel="Answer", ylabel="Truth") as axes:
        axes.pcolormesh(places, places, shares, cmap=colours, vmin=0, vmax=1, edgecolors="white")
        axes.invert_yaxis()
        slant: dict[str, Any] = {"rotation": 30, "ha": "right"} if len("".join(names)) > 30 else {}
        axes.set_xticks(places, names, **slant)
        axes.set_yticks(places, names)
        for row, column in np.argwhere(matrix > 0):
            colour = "white" if shares[row, column] > 0.5 else PALETTE["ink"]
            count = f"{round(matrix[row, column], 1):g}"
            axes.text(column, row, count, ha="center", va="center", color=colour)
    return file.getvalue()


def ranking_curves(scores: Scores, weights: Array, roc: bool) -> str:
    """For each label against the rest: the ROC curve, or else precision against recall."""
    across, up = ("1 - specificity", "Sensitivity") if roc else ("Recall", "Precision")
    with _plot(file := io.StringIO(), xlabel=across, ylabel=up, xlim=_UNIT, ylim=_UNIT) as axes:
        lines, names = [], []
        for label, truth, column in zip(
            scores.labels, scores.truth.T, scores.probabilities.T, strict=True
        ):
            true, false = metrics.sweep(truth, column, weights)
            if not (true[-1] and false[-1]):
                continue
            if roc:
                lines += axes.plot(false / false[-1], true / true[-1])
            else:
                lines += axes.step(true / true[-1], metrics.ratio(true, true + false))
            names.append(_short(label))
        axes.legend(lines, names, fontsize=8, loc="lower right" if roc else "best")
    return file.getvalue()


def reliability(right: Array, confidence: Array, weights: Array) -> str:
    size, stated, observed = metrics.reliability(right, confidence, weights)
    labels: dict[str, Any] = {"xlabel": "Stated probability", "ylabel": "Share that was true"}
    with _plot(file := io.StringIO(), **labels) as axes:
        axes.plot([0, 1], [0, 1], color=PALETTE["line"])
        axes.plot(stated[size > 0], observed[size > 0], color=SERIES[0], linewidth=1)
        axes.scatter(stated, observed, 8 + 250 * size / size.sum(), SERIES[0], zorder=3)
    return file.getvalue()


def error_against_coverage(right: Array, confidence: Array, weights: Array) -> str:
    coverages = np.linspace(0.05, 1, 96)
    errors = [metrics.error_at_coverage(right, confidence, share, weights) for share in coverages]
    labels: dict[str, Any] = {"xlabel": "Share answered, most confident first", "ylabel": "Error"}
    with _plot(file := io.StringIO(), xlim=_UNIT, **labels) as axes:
        axes.plot(coverages, errors)
        axes.set_ylim(bottom=0)
    return file.getvalue()


def forest(figures: Mapping[str, Figure], published: Mapping[str, float], title: str) -> str:
    """Each arm's figure with its interval, and a cross where its paper puts it."""
    with _plot(file := io.StringIO(), (6.5, 1.1 + 0.3 * len(figures)), xlabel=title) as axes:
        for row, (name, figure) in enumerate(figures.items()):
            axes.plot(np.array([figure.low, figure.high], float), [row, row], color=SERIES[0])
            axes.plot(figure.value, row, "o", color=SERIES[0])
            if name in published:
                axes.plot(published[name], row, "x", color=SERIES[2])
        if published:
            axes.set_title("\N{MULTIPLICATION SIGN} Paper", loc="right", color=SERIES[2], size=9)
        axes.set_yticks(range(len(figures)), [_short(name, 44) for name in figures])
        axes.set_ylim(len(figures) - 0.5, -0.5)
        axes.grid(axis="x", color=PALETTE["line"])
    return file.getvalue()


def learning_curve(curves: Mapping[str, Mapping[int, Figure]], title: str) -> str:
    """For each model, its figure and interval against the number of training pictures."""
    with _plot(file := io.StringIO(), xlabel="Training pictures", ylabel=title) as axes:
        for name, curve in curves.items():
            counts = sorted(curve)
            points = [(curve[n].value, curve[n].low, curve[n].high) for n in counts]
            value, low, high = np.array(points, float).T
            (line,) = axes.plot(counts, value, marker="o", label=name)
            axes.fill_between(counts, low, high, color=line.get_color(), alpha=0.12, linewidth=0)
        axes.legend()
    return file.getvalue()
