"""The audit as a table of files, a page with pictures, and a few lines of text."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from cuspid.datasets import Sample
from cuspid.datasets.audit import Audit
from cuspid.datasets.audit.findings import TRAIN_FRACTION, class_names
from cuspid.datasets.names import shown_path
from cuspid.photos import UnreadablePhoto, load_photo
from cuspid.reports.csv_file import csv_text
from cuspid.reports.pages import render
from cuspid.reports.pictures import inline_picture

GROUPS_SHOWN = 24
FILES_SHOWN = 8
PICTURE_SIDE = 150

_COLUMNS = ("path", "label", "group", "copies", "original", "scene", "patient", "split")
_LOOK_COLUMNS = ("width", "height", "problem")


class Finding(NamedTuple):
    tone: str
    text: str


def files_csv(audit: Audit) -> str:
    """A row for each file. One that cannot be read is alone in its group."""

    def row(sample: Sample, group: int | None, *rest: object) -> tuple[object, ...]:
        path = shown_path(sample.path, audit.dataset.root)
        return path, ";".join(class_names(sample)), group, *rest

    copies = Counter(sample.group for sample in audit.dataset.samples)
    rows: list[tuple[object, ...]] = [(*_COLUMNS, *_LOOK_COLUMNS)]
    for s in audit.dataset.samples:
        look, original = audit.looks[s.path], "yes" if s.original else "no"
        place = (copies[s.group], original, s.scene, s.patient, s.split)
        rows.append(row(s, s.group, *place, look.width, look.height, "; ".join(look.faults)))
    for group, (s, reason) in enumerate(audit.unreadable, start=len(copies)):
        rows.append(row(s, group, 1, "no", "", s.patient, s.split, "", "", f"unreadable: {reason}"))
    # Scripts read this table, and would take a byte order mark for part of the name `path`.
    return csv_text(rows).removeprefix("\ufeff")


def findings(audit: Audit) -> Iterator[Finding]:
    """What a researcher must know before training, the gravest first."""
    files, photos = len(audit.dataset.samples), len(audit.photos)
    if audit.leaked:
        yield Finding(
            "bad",
            f"The supplied split leaks: {len(audit.leaked):,} of {audit.held_out:,} held-out files "
            "share a photo or a patient with another part. Training with Cuspid repairs this.",
        )
    if files > photos:
        yield Finding(
            "bad" if audit.random_leak >= 0.05 else "warn",
            f"{_count(files, 'file')} show only {_count(photos, 'distinct photo')}. Under a random "
            f"split by file, {audit.random_leak:.1%} of test files would have a copy in training.",
        )
    for shortcut in audit.shortcuts:
        if shortcut.is_real:
            yield Finding(
                "warn",
                f"The class can be told from {shortcut.cue} alone: {shortcut.accuracy:.0%} "
                f"balanced accuracy, where chance is {shortcut.chance:.0%}.",
            )
    for found, noun, what in (
        (audit.conflicts, "photo", "with conflicting labels"),
        (audit.across_patients, "photo", "filed under more than one patient"),
        (audit.unreadable, "file", "that cannot be read"),
        (audit.poor, "poor file", "(dark, blown out, blurred or tiny)"),
    ):
        if found:
            yield Finding("warn", f"{_count(len(found), noun)} {what}.")
    if files == photos:
        yield Finding("good", f"No copies were found among {_count(files, 'file')}.")
    if audit.held_out and not audit.leaked:
        yield Finding("good", "No leak was found in the supplied split.")


def audit_html(audit: Audit, name: str) -> str:
    copied = [files for files in audit.photos if len(files) > 1]
    poor = sorted(audit.poor, key=lambda sample: not sample.original)
    return render(
        "audit.html",
        name=name,
        audit=audit,
        findings=list(findings(audit)),
        copied=copied,
        poor=poor[: 3 * FILES_SHOWN],
        train_fraction=TRAIN_FRACTION,
        spread=_spread,
        telling=_telling,
        picture=cache(_picture),
        path_of=lambda sample: shown_path(sample.path, audit.dataset.root),
        captions={
            "label": lambda sample: ", ".join(sample.labels) or "no label",
            "part": lambda sample: sample.split or "train",
            "patient": lambda sample: sample.patient or "no patient",
            "file": lambda sample: sample.path.name,
            "fault": lambda sample: ", ".join(audit.looks[sample.path].faults),
        },
    )


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def _spread(groups: Sequence[list[Sample]]) -> list[list[Sample]]:
    """Groups from all through the list, so that the page is fair to the small ones too."""
    shown = min(len(groups), GROUPS_SHOWN)
    return [groups[index * len(groups) // shown] for index in range(shown)]


def _telling(files: Sequence[Sample], caption: Callable[[Sample], Hashable]) -> list[Sample]:
    """A few of a group's files, with every caption among them before any is repeated."""
    seen: Counter[Hashable] = Counter()
    ranks = []
    for index, sample in enumerate(files):
        seen[caption(sample)] += 1
        ranks.append((seen[caption(sample)], index))
    return [files[index] for _, index in sorted(ranks)[:FILES_SHOWN]]


def _picture(path: Path) -> str:
    try:
        return inline_picture(load_photo(path, PICTURE_SIDE).pixels, PICTURE_SIDE)
    except UnreadablePhoto:  # removed since it was audited
        return ""
