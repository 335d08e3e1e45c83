"""Which folder of photos each row of a sheet is about. A doubtful match is no match."""

import os
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from cuspid.datasets.names import patient_key
from cuspid.datasets.tables import name_key
from cuspid.errors import CuspidError
from cuspid.screening.discovery import Cohort, Problem, some_of

_LEVELS = 4


@dataclass(frozen=True, slots=True)
class Claim:
    """A row that names a patient."""

    place: str
    """For messages, such as "roster.csv, row 3"."""
    id: str
    groups: Collection[str] = ()
    """The school and class, which tell apart folders of one name."""


def match_folders(claims: Sequence[Claim], cohort: Cohort, sheet: str) -> dict[str, int]:
    """Each patient's claim, by its index. Rows and folders left over join the cohort's problems.

    An id is a folder's name, or the end of its path. Where none fits exactly, letter case and
    leading zeros, which spreadsheets drop, are ignored. A row never fits a folder that lies
    under another row's school or class.
    """
    known_groups = {_group_key(group) for claim in claims for group in claim.groups}
    exact, loose, filed_under = defaultdict(list), defaultdict(list), {}
    for folder in cohort.patients:
        parts = Path(os.path.abspath(folder.path)).parts[-_LEVELS:]  # noqa: PTH100 (keeps links)
        filed_under[folder.id] = known_groups.intersection(map(_group_key, parts[:-1]))
        for ending in {folder.id, *("/".join(parts[start:]) for start in range(len(parts)))}:
            exact[_exact(ending)].append(folder.id)
            loose[_loose(ending)].append(folder.id)

    claimed, problems = defaultdict(list), []
    for index, claim in enumerate(claims):
        own_groups = set(map(_group_key, claim.groups))
        exactly, loosely = (
            [patient for patient in named if filed_under[patient] <= own_groups]
            for named in (exact[_exact(claim.id)], loose[_loose(claim.id)])
        )
        if len(fitting := exactly or loosely) == 1:
            claimed[fitting[0]].append(index)
        elif fitting:
            text = f"{claim.place} fits {some_of(fitting)}. Give the folder's path as the id."
            problems.append(Problem(claim.id, text))
        else:
            text = f"No folder of photos fits {claim.place}."
            problems.append(Problem(claim.id or "(no id)", text))

    matches = {}
    for patient in (folder.id for folder in cohort.patients):
        if len(indices := claimed[patient]) == 1:
            matches[patient] = indices[0]
        elif indices:
            places = some_of([claims[index].place for index in indices])
            problems.append(Problem(patient, f"Several rows fit, so none is used: {places}."))
        else:
            problems.append(Problem(patient, f"No row of {sheet} fits this folder."))
    if not matches:
        raise CuspidError(
            f"No row of {sheet} fits a patient. Its ids must be the names of the folders, such "
            f"as {cohort.patients[0].id!r}. {problems[0].text}"
        )
    cohort.problems += problems
    return matches


def _exact(name: str) -> str:
    return unicodedata.normalize("NFC", name).replace("\\", "/").strip("/ ")


def _loose(name: str) -> str:
    return "/".join(map(patient_key, _exact(name).casefold().split("/")))


def _group_key(name: str) -> str:
    return name_key(_loose(name))
