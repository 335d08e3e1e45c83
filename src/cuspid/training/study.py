"""A study file: the models to compare, and the protocol that they share."""

import re
import tomllib
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt, PositiveInt, ValidationError

from cuspid.errors import CuspidError

FORMAT_VERSION = 1
MAX_BYTES = 1_000_000


class _Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Arm(_Section):
    """One row of the table."""

    recipe: str
    name: str = ""
    settings: dict[str, Any] = {}
    paper: dict[str, float] = {}
    """Published values of the study's figures, shown beside ours."""
    curve: str = ""
    """The learning curve that its `train_examples` put it on; by default, its recipe's."""
    small_test: PositiveInt | None = None
    """Also give the accuracy on just this many test pictures, even over classes."""
    leave_out: str | None = None
    """Train without this class, then measure rejecting it as unknown, and teaching it."""

    @property
    def title(self) -> str:
        return self.name or self.recipe

    @property
    def folder(self) -> str:
        return re.sub(r"\W+", "-", self.title.casefold()).strip("-")[:80]


class Study(_Section):
    format_version: int = FORMAT_VERSION
    title: str = "Comparison"
    arms: list[Arm] = Field(min_length=1, max_length=200)
    """Each is tested against the first, whose recipe also sets the shares of the split."""
    settings: dict[str, Any] = {}
    """For every arm, under its own."""
    figures: list[str] = []
    """The columns of the table. The paired tests are on the first."""
    seeds: int = Field(1, ge=1, le=100)
    folds: int | None = Field(None, ge=2, le=100)
    split_seed: NonNegativeInt = 0
    copies_per_photo: PositiveInt | None = None
    """To save time: use at most this many files of each photo."""
    held_out_examples: PositiveInt | None = None
    """To save time: validate, and test, on this many pictures, even over classes."""
    shots: PositiveInt = 5
    """The photos from which a class that was left out is taught."""

    @classmethod
    def read(cls, path: Path) -> Self:
        if path.stat().st_size > MAX_BYTES:
            raise CuspidError(f"{path} is over the limit of 1 MB for a study file.")
        try:
            return cls.checked(tomllib.loads(path.read_text(encoding="utf-8-sig")))
        except ValueError as error:
            raise CuspidError(f"{path} is not a study file in TOML: {error}.") from error

    @classmethod
    def checked(cls, fields: Mapping[str, Any]) -> Self:
        version = fields.get("format_version")
        if isinstance(version, int) and version > FORMAT_VERSION:
            raise CuspidError("The study was written for a newer Cuspid. Upgrade Cuspid.")
        try:
            study = cls.model_validate(fields)
        except ValidationError as error:
            fault = error.errors()[0]
            place = ".".join(map(str, fault["loc"]))
            raise CuspidError(f"In the study, mend {place}: {fault['msg']}.") from None
        folders = Counter(arm.folder for arm in study.arms)
        if clashes := [
            arm.title for arm in study.arms if folders[arm.folder] > 1 or not arm.folder
        ]:
            raise CuspidError(f"Give each arm a name of its own, in words: {', '.join(clashes)}.")
        return study
