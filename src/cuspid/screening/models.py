"""The set of bundles that screens a photo."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from cuspid.bundle import Bundle, Role
from cuspid.dental.grade_names import grades_named
from cuspid.errors import CuspidError

SCREENING_ROLES: tuple[Role, ...] = ("finder", "grader", "conditions", "layout")


@dataclass(frozen=True)
class Models:
    bundles: Mapping[Role, Bundle]

    @classmethod
    def load(cls, runs: Iterable[Path | str | Bundle] = ()) -> Self:
        """The shipped bundles, each replaced by the one of `runs` that has its role.

        A plain classifier whose classes are grades stands in for the grader.
        """
        chosen: dict[Role, Bundle] = {}
        for bundle in (run if isinstance(run, Bundle) else Bundle.open(run) for run in runs):
            role = bundle.manifest.role
            if role == "classifier":
                if grades_named(bundle.manifest.labels) is None:
                    raise CuspidError(
                        f"{bundle.folder} is a plain classifier whose classes are not grades, so "
                        "it has no part in screening. Use it alone, with `cuspid predict`."
                    )
                role = "grader"
            if role in chosen:
                raise CuspidError(
                    f"{chosen[role].folder} and {bundle.folder} are both a {role}. Give one."
                )
            chosen[role] = bundle
        return cls({role: chosen.get(role) or Bundle.shipped(role) for role in SCREENING_ROLES})

    @property
    def finder(self) -> Bundle:
        return self.bundles["finder"]

    @property
    def grader(self) -> Bundle:
        return self.bundles["grader"]

    @property
    def conditions(self) -> Bundle:
        return self.bundles["conditions"]

    @property
    def layout(self) -> Bundle:
        return self.bundles["layout"]

    @property
    def top_grade(self) -> int:
        """The worst grade that the grader learned. Below 3, it means that grade or worse."""
        return max(grades_named(self.grader.manifest.labels) or ())

    @property
    def versions(self) -> dict[str, str]:
        return {role: bundle.manifest.version for role, bundle in self.bundles.items()}

    @property
    def digest(self) -> str:
        """Changes with any weight or threshold."""
        manifests = "".join(each.manifest.model_dump_json() for each in self.bundles.values())
        return hashlib.sha256(manifests.encode()).hexdigest()
