"""The cohort's figures, from each patient's last visit."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from statistics import fmean

import numpy as np

from cuspid.dental.terms import GRADES
from cuspid.reports.prevalence import Share, Tally
from cuspid.screening.records import Record
from cuspid.store.summary import Dmf, Summary


class Proportion(Record):
    """With Wilson's 95% interval."""

    count: int
    total: int
    value: float
    low: float
    high: float


class Experience(Record):
    """DMFT or dmft: means over reviewed patients with teeth of that dentition."""

    patients: int
    mean: float
    decayed: float
    missing: float
    filled: float
    significant_caries_index: float
    """The mean of the worst third."""
    caries_free: Proportion
    teeth_assessed: float


class GradePair(Record):
    model: int | None
    clinician: int
    teeth: int


class Agreement(Record):
    """Over the teeth of signed reviews. A filled tooth counts as grade 0."""

    pairs: list[GradePair]
    decay: Proportion | None
    """On decayed or not, where the model gave an answer."""
    sensitivity: Proportion | None
    specificity: Proportion | None
    """In both, a tooth that the model was unsure of counts against it."""
    kappa: float | None
    accepted: int
    conditions: dict[str, Proportion]


class CohortFigures(Record):
    patients: int
    assessed: int
    reviewed: int
    prevalence: dict[str, Proportion]
    permanent: Experience | None
    primary: Experience | None
    agreement: Agreement


def cohort_figures(summaries: Sequence[Summary]) -> CohortFigures:
    reviewed = [summary for summary in summaries if summary.stage == "reviewed"]
    return CohortFigures(
        patients=len(summaries),
        assessed=sum(bool(summary.flags) for summary in summaries),
        reviewed=len(reviewed),
        prevalence=_shares(summary.flags for summary in summaries),
        permanent=_experience([summary.permanent for summary in reviewed if summary.permanent]),
        primary=_experience([summary.primary for summary in reviewed if summary.primary]),
        agreement=_agreement(reviewed),
    )


def _proportion(share: Share) -> Proportion:
    low, high = share.interval
    return Proportion(count=share.count, total=share.total, value=share.value, low=low, high=high)


def _shares(flags_of_each: Iterable[dict[str, bool]]) -> dict[str, Proportion]:
    tally = Tally()
    for flags in flags_of_each:
        tally.add(flags)
    return {name: _proportion(share) for name, share in tally.shares().items()}


def _experience(counts: Sequence[Dmf]) -> Experience | None:
    if not counts:
        return None
    totals = sorted((dmf.total for dmf in counts), reverse=True)
    return Experience(
        patients=len(counts),
        mean=fmean(totals),
        decayed=fmean(dmf.decayed for dmf in counts),
        missing=fmean(dmf.missing for dmf in counts),
        filled=fmean(dmf.filled for dmf in counts),
        significant_caries_index=fmean(totals[: math.ceil(len(totals) / 3)]),
        caries_free=_proportion(Share(totals.count(0), len(totals))),
        teeth_assessed=fmean(dmf.assessed for dmf in counts),
    )


def _agreement(reviewed: Sequence[Summary]) -> Agreement:
    from cuspid.evaluation.metrics import quadratic_kappa

    pairs: Counter[tuple[int | None, int]] = Counter()
    for summary in reviewed:
        for model, clinician, teeth in summary.grade_pairs:
            pairs[model, clinician] += teeth
    answered = np.array([[pairs[model, truth] for model in GRADES] for truth in GRADES])
    unsure = np.array([pairs[None, truth] for truth in GRADES])
    both_sound, both_decayed = answered[0, 0], answered[1:, 1:].sum()
    kappa = float(quadratic_kappa(answered))

    def share(count: int, total: int) -> Proportion | None:
        return _proportion(Share(int(count), int(total))) if total else None

    return Agreement(
        pairs=[GradePair(model=m, clinician=c, teeth=teeth) for (m, c), teeth in pairs.items()],
        decay=share(both_sound + both_decayed, answered.sum()),
        sensitivity=share(both_decayed, answered[1:].sum() + unsure[1:].sum()),
        specificity=share(both_sound, answered[0].sum() + unsure[0]),
        kappa=None if math.isnan(kappa) else kappa,
        accepted=sum(summary.accepted for summary in reviewed),
        conditions=_shares(
            {name: a == b for name, (a, b) in summary.condition_pairs.items() if a is not None}
            for summary in reviewed
        ),
    )
