"""The share of a cohort that the models flag, among those who could be assessed."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from statistics import NormalDist

from cuspid.photos import natural_order
from cuspid.reports.wording import condition_name
from cuspid.screening.patient import Patient, PatientRecord

EVERYONE = ("Everyone", "All patients")
MOST_GROUPS = 500
_Z = NormalDist().inv_cdf(0.975)


@dataclass(frozen=True)
class Share:
    count: int
    total: int

    @property
    def value(self) -> float:
        return self.count / self.total

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval, which holds up in a small class and at none or all."""
        centre = self.count + _Z**2 / 2
        spread = _Z * math.sqrt(self.count * (1 - self.value) + _Z**2 / 4)
        scale = self.total + _Z**2
        return max((centre - spread) / scale, 0), min((centre + spread) / scale, 1)


@dataclass
class Tally:
    """The counts of one group of patients."""

    patients: int = 0
    partial: int = 0
    """Assessed, but without all the views."""
    assessed: Counter[str] = field(default_factory=Counter)
    flagged: Counter[str] = field(default_factory=Counter)

    def add(self, flags: dict[str, bool], partial: bool = False) -> None:
        self.patients += 1
        self.partial += partial
        self.assessed.update(flags.keys())
        self.flagged.update(measure for measure, flag in flags.items() if flag)

    def shares(self) -> dict[str, Share]:
        return {name: Share(self.flagged[name], total) for name, total in self.assessed.items()}


class Prevalence:
    """Takes records one at a time, and keeps only counts."""

    def __init__(self) -> None:
        self._groups: defaultdict[str, defaultdict[str, Tally]]
        self._groups = defaultdict(lambda: defaultdict(Tally))
        self.teeth: defaultdict[int, Tally] = defaultdict(Tally)

    def add(self, record: PatientRecord) -> None:
        flags, partial = flags_of(record), "incomplete" in _causes(record)
        for breakdown, group in (EVERYONE, *_groups_of(record.patient)):
            self._groups[breakdown][group].add(flags, partial)
        for fdi, entry in record.chart.items():
            if entry.state in ("sound", "decayed", "filled"):
                self.teeth[fdi].add({"Decayed": entry.state == "decayed"})

    def groups(self) -> Iterator[tuple[str, str, Tally]]:
        """Breakdown, group and counts. A column such as a phone number is no breakdown."""
        for breakdown, groups in self._groups.items():
            all_alone = len(groups) > 20 and all(t.patients <= 2 for t in groups.values())
            if len(groups) <= MOST_GROUPS and not all_alone:
                for group in sorted(groups, key=lambda name: natural_order(Path(name))):
                    yield breakdown, group, groups[group]


def _causes(record: PatientRecord) -> set[str]:
    return {reason.cause for reason in record.referral.reasons}


def is_assessed(record: PatientRecord) -> bool:
    return "no_usable_photo" not in _causes(record)


def flags_of(record: PatientRecord) -> dict[str, bool]:
    """Whether the patient counts towards each measure that they were assessed for."""
    if not is_assessed(record):
        return {}
    advice, causes = record.referral.advice, _causes(record)
    return {
        "Referred": advice in ("soon", "routine"),
        "Referred soon": advice == "soon",
        "A decayed tooth": not causes.isdisjoint({"decay", "deep_decay"}),
        "Deep decay": "deep_decay" in causes,
        **{
            condition_name(name): entry.state == "found"
            for name, entry in record.conditions.items()
        },
    }


def _groups_of(patient: Patient) -> Iterator[tuple[str, str]]:
    for column, group in patient.groups.items():
        # Class 4A of one school is not class 4A of another.
        school = patient.groups.get("school") if column == "class" else None
        yield column.capitalize(), f"{school} / {group}" if school else group
    if patient.age is not None:
        yield "Age", str(int(patient.age))
    folders = patient.id.split("/")[:-1]
    for depth in range(1, len(folders) + 1):
        yield "Folder", "/".join(folders[:depth])
