"""`cuspid.evaluate`: a model's figures on labelled photos, as a report."""

import logging
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from cuspid.api.outputs import new_folder, write_files
from cuspid.api.predict import Paths
from cuspid.api.train import read_datasets, with_groups
from cuspid.bundle import Bundle, Figure
from cuspid.datasets import Dataset, Part, Sample
from cuspid.datasets.classes import ClassMap
from cuspid.datasets.grades import has_grades
from cuspid.datasets.groups import photo_numbers
from cuspid.dental.grade_names import grades_named
from cuspid.errors import CuspidError
from cuspid.evaluation import assess
from cuspid.evaluation.bootstrap import FEW_UNITS, measure_with_intervals
from cuspid.evaluation.comparison import paired_differences
from cuspid.reports.research.evaluation import evaluation_files
from cuspid.screening.models import SCREENING_ROLES
from cuspid.training.run import Run, SplitEntry
from cuspid.training.seen import distinct_photos, learned_from, overlap

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Evaluation:
    figures: dict[str, Figure]
    beside: dict[str, dict[str, Figure]]
    """Further figures. `unseen`: without the photos that the run learned from, if some were.
    `other` and `difference`: of the model given as `against`, and this one's lead over it."""
    warnings: list[str]
    report: Path


def evaluate(
    run: Path | str | Run,
    data: Paths,
    *,
    out: Path | str | None = None,
    part: Part | None = None,
    unseen: bool = False,
    against: Path | str | Run | None = None,
    groups: Path | str | None = None,
    class_map: ClassMap | None = None,
) -> Evaluation:
    """Measure a run, a bundle, or the shipped `finder`, `grader` or `conditions`, on `data`.

    `part` takes one part of a split that came with the data. `unseen` leaves out whatever shares
    a photo or a patient with the run's training. `against` is a second model, for paired
    differences; what it was trained on is not checked.
    """
    bundle, folder = open_model(run), new_folder(out, "evaluation")
    rival = None if against is None else open_model(against)
    dataset = _chosen(read_datasets(data, class_map), part, bundle)
    seen = learned_from(Run.of(bundle))
    dataset, known = _with_overlap(dataset, seen, groups)
    if unseen:
        if not seen or len(known) == len(dataset.samples):
            raise CuspidError("--unseen needs the whole run, and photos that it has not seen.")
        dataset = replace(dataset, samples=tuple(s for s in dataset.samples if s.path not in known))
        known = set()

    assessment = assess(bundle, dataset.samples)
    fresh = np.array([case.sample.path not in known for case in assessment.cases])
    beside = {}
    if known and fresh.any():
        beside["unseen"] = measure_with_intervals(
            lambda draws: assessment.measure(draws * fresh), assessment.units
        )

    warnings, notes = list(assessment.notes), list(dataset.notes)
    if rival:
        other = assess(rival, dataset.samples)
        beside |= {"other": other.figures, "difference": paired_differences(assessment, other)}
        notes.append(f"The other model is {rival.manifest.version}.")
    if not seen:
        notes.append("The model came without its run, so overlap with its training is not checked.")
    warnings += _cautions(dataset, known, len(np.unique(assessment.units)))
    for warning in warnings:
        log.warning(warning)
    files = evaluation_files(bundle.manifest, assessment, dataset.root, beside, warnings, notes)
    write_files(folder, files)
    return Evaluation(assessment.figures, beside, warnings, folder / "report.html")


def open_model(model: Path | str | Run) -> Bundle:
    """A run, a bundle's folder, or the role of a shipped model."""
    if isinstance(model, Run):
        return model.bundle
    for role in SCREENING_ROLES:
        if str(model) == role and not Path(role).exists():
            return Bundle.shipped(role)
    return Bundle.open(model)


def _chosen(dataset: Dataset, part: Part | None, bundle: Bundle) -> Dataset:
    drawn = any(sample.shapes for sample in dataset.samples)
    if drawn and grades_named(bundle.manifest.labels) and not has_grades(dataset):
        raise CuspidError("No decay is drawn on these photos, so they cannot judge a grader.")
    if part is None:
        return dataset
    if not dataset.part(part):
        raise CuspidError(
            f"The data has no {part} part of its own. For the photos that a run was not trained "
            "on, add --unseen instead."
        )
    return replace(dataset, samples=tuple(dataset.part(part)))


def _cautions(dataset: Dataset, known: set[Path], units: int) -> list[str]:
    warnings = []
    if known:
        photos = len(set(photo_numbers([s for s in dataset.samples if s.path in known])))
        warnings.append(
            f"This data overlaps the run's training: {len(known):,} of its "
            f"{len(dataset.samples):,} files ({photos:,} photos) share a photo or a patient id "
            "with it, so the figures overstate the model. Add --unseen to leave them out."
        )
    if units < FEW_UNITS:
        warnings.append(f"With only {units} patients or photos, the intervals may be too narrow.")
    return warnings


def _with_overlap(
    dataset: Dataset, seen: list[SplitEntry], groups: Path | str | None
) -> tuple[Dataset, set[Path]]:
    """The data with its copy groups, and those of its files that the run has in effect seen.

    The audit looks at the run's photos beside the data, so that a turned or recut copy shows.
    """
    own = {sample.path.absolute() for sample in dataset.samples}
    here = {entry.group for entry in seen if Path(entry.path) in own} - {None}
    elsewhere = [] if groups else distinct_photos(e for e in seen if e.group not in here)
    guests = {Path(entry.path) for entry in elsewhere} - own
    joined = replace(dataset, samples=(*dataset.samples, *map(Sample, sorted(guests))))
    joined = with_groups(joined, groups)
    flags = overlap(seen, joined.samples) if seen else [False] * len(joined.samples)
    pairs = [
        (s, flag) for s, flag in zip(joined.samples, flags, strict=True) if s.path not in guests
    ]
    notes = tuple(n for n in joined.notes if "distinct photos" not in n)  # it counts the guests
    dataset = replace(dataset, samples=tuple(sample for sample, _ in pairs), notes=notes)
    return dataset, {sample.path for sample, flag in pairs if flag}
