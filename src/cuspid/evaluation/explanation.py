"""Why a prototype model gave its answer: each prototype's share of the logit, and its place."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from cuspid.bundle import Bundle
from cuspid.bundle.runtime import Arrays
from cuspid.errors import CuspidError
from cuspid.evaluation import metrics
from cuspid.evaluation.metrics import Array
from cuspid.photos import Pixels, load_photo
from cuspid.progress import track
from cuspid.screening.batch import side_by_side


@dataclass(frozen=True)
class Explanation:
    """`logit` is exactly `context` plus the sum of `contributions`, or of `evidence`."""

    label: str
    probability: float
    context: float
    """What does not pass through a prototype: 0 in DCHP; else the whole photo's vote and a bias."""
    contributions: Array
    """One for each prototype."""
    evidence: Array
    """The same total, by place: rows x columns."""
    firing: Array
    """How strongly each prototype matches each place: rows x columns x prototypes."""

    @property
    def logit(self) -> float:
        return self.context + float(self.contributions.sum())

    def strongest(self, count: int) -> list[int]:
        """The prototypes that counted most, for or against."""
        order = np.argsort(-abs(self.contributions), kind="stable")[:count]
        return [int(index) for index in order if self.contributions[index]]


@dataclass(frozen=True)
class Patch:
    path: Path
    centre: tuple[float, float]
    """x and y, in fractions of the photo."""


def check_explainable(bundle: Bundle) -> None:
    names = {output.name for output in bundle.graph.session().get_outputs()}
    if not names & {"contributions", "prototype_evidence"}:
        raise CuspidError(
            f"{bundle.manifest.name} has no prototypes to explain it. Give a run of the dchp or "
            "a conditions recipe."
        )


def explain_photo(bundle: Bundle, pixels: Pixels) -> list[Explanation]:
    """One explanation for each label of the model, the likeliest first."""
    outputs = {name: batch[0].astype(float) for name, batch in bundle.look([pixels]).items()}
    if "contributions" in outputs:
        contributions, context = outputs["contributions"], np.zeros_like(outputs["logits"])
        places = outputs["alignments"]
        evidence = np.nan_to_num(metrics.ratio(places, places.sum((0, 1)))) @ contributions
    else:
        contributions, context = outputs["prototype_evidence"], outputs["context"]
        evidence = outputs["evidence"]
    return [
        Explanation(
            bundle.manifest.labels[index],
            float(outputs["probabilities"][index]),
            float(context[index]),
            contributions[:, index],
            evidence[..., index],
            _firing(outputs),
        )
        for index in np.argsort(-outputs["probabilities"])
    ]


def nearest_patches(bundle: Bundle, photos: Sequence[Path], count: int) -> list[list[Patch]]:
    """For each prototype, the places that match it best, each in a different photo."""

    def best_places(path: Path) -> tuple[Array, Array]:
        pixels = load_photo(path, bundle.manifest.preprocessing.detail).pixels
        firing = _firing(bundle.look([pixels]))[0]
        rows, columns, prototypes = firing.shape
        row, column = np.divmod(firing.reshape(-1, prototypes).argmax(0), columns)
        return firing.max((0, 1)), np.column_stack([(column + 0.5) / columns, (row + 0.5) / rows])

    found = list(track(side_by_side(best_places, photos), "Training patches", len(photos)))
    strengths = np.array([strength for strength, _ in found]).T
    return [
        [
            Patch(photos[photo], tuple(found[photo][1][prototype]))
            for photo in np.argsort(-strength)[:count]
            if strength[photo] > 0
        ]
        for prototype, strength in enumerate(strengths)
    ]


def _firing(outputs: Arrays) -> Array:
    return np.asarray(outputs["alignments" if "alignments" in outputs else "matches"].clip(0))
