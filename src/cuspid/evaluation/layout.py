"""Assessing a layout model on the labelled boxes of each photo, so that no finder counts."""

from collections.abc import Sequence

import numpy as np

from cuspid.bundle import Bundle
from cuspid.datasets import Sample
from cuspid.datasets.groups import independent_units, photo_weights
from cuspid.datasets.layouts import STRAY, UNNUMBERED, layout_of
from cuspid.dental.notation import ALL_TEETH
from cuspid.errors import CuspidError
from cuspid.evaluation import metrics
from cuspid.evaluation.assessment import Assessment, Case, answer_all
from cuspid.evaluation.metrics import Array
from cuspid.photos import load_photo
from cuspid.screening.framing import DETAIL, NotAMouth, frame_mouth, read_upright
from cuspid.screening.numbering import number_photos
from cuspid.screening.records import PhotoRecord, ToothRecord
from cuspid.screening.views import decide_view

_FIGURES = (
    "mouths_accepted",
    "others_refused",
    "view_right",
    "turn_right",
    "numbered_rightly",
    "numbered_wrongly",
)
Tally = dict[str, tuple[int, int]]
"""For each figure, how many times out of how many."""


def assess_layout(bundle: Bundle, samples: Sequence[Sample]) -> Assessment:
    """Each photo alone, under no name. Teeth that get no number are neither right nor wrong."""
    if not any(layout_of(sample).view for sample in samples):
        raise CuspidError("These photos have no views. A layout model is assessed on views.")
    notes: list[str] = []
    samples, answers = answer_all(lambda sample: _answer(bundle, sample), samples, notes)
    weights = np.array(photo_weights(samples))
    counts = np.array([[tally.get(name, (0, 0)) for name in _FIGURES] for _, tally in answers])

    def measure(draws: Array) -> dict[str, Array]:
        return {
            name: metrics.ratio(*(draws * weights @ counts[:, index]).T)
            for index, name in enumerate(_FIGURES)
        }

    cases = [case for case, _ in answers]
    return Assessment(cases, weights, np.array(independent_units(samples)), measure, notes=notes)


def _answer(bundle: Bundle, sample: Sample) -> tuple[Case, Tally]:
    truth = layout_of(sample)
    named = truth.view or ("mouth" if truth.is_mouth else "not_a_mouth")
    known = (truth.classes != UNNUMBERED) & (truth.classes != STRAY)
    photo = load_photo(sample.path, DETAIL)
    try:
        framed = frame_mouth(bundle, photo, lambda side: load_photo(sample.path, side))
    except NotAMouth:
        refused = {"mouths_accepted": (0, 1)} if truth.is_mouth else {"others_refused": (1, 1)}
        tally: Tally = {**refused, "numbered_rightly": (0, int(known.sum()))}
        return Case(sample, named, "not_a_mouth", truth.is_mouth), tally
    if not truth.is_mouth:
        return Case(sample, named, "mouth", 1), {"others_refused": (0, 1)}
    if not known.any():
        return Case(sample, named, named, 0), {"mouths_accepted": (1, 1)}

    framed, boxes, reading = read_upright(bundle, framed, framed.in_picture(truth.boxes))
    resembles = reading.resembles
    viewing = decide_view(reading.views, "", "direct")
    teeth = [
        ToothRecord(box=box, score=1, grade=0, grade_probabilities=(1, 0, 0, 0), resembles=likeness)
        for box, likeness in zip((boxes * DETAIL).astype(int).tolist(), resembles, strict=True)
    ]
    record = PhotoRecord(
        path="", status="ok", view=viewing.view, mirrored=viewing.mirrored, teeth=teeth
    )
    given = np.array([tooth.fdi or 0 for tooth in number_photos([record])[0].teeth])[known]
    right = given == np.array(ALL_TEETH)[truth.classes[known]]
    wrong = int((~right & (given > 0)).sum())
    return Case(sample, named, viewing.view, wrong + (viewing.view != named)), {
        "mouths_accepted": (1, 1),
        "view_right": (viewing.view == named, 1),
        "turn_right": (framed.turn == truth.turn, 1),
        "numbered_rightly": (int(right.sum()), len(right)),
        "numbered_wrongly": (wrong, len(right)),
    }
