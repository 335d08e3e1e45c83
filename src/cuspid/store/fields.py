"""Checked types for what people enter."""

import unicodedata
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from itertools import islice
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, StringConstraints

from cuspid.dental.notation import ALL_TEETH
from cuspid.store.errors import Conflict


class Entry(BaseModel):
    """A misspelt field is refused, not dropped."""

    model_config = ConfigDict(frozen=True, extra="forbid")


def without_controls(text: str) -> str:
    if any(unicodedata.category(letter) == "Cc" and letter not in "\n\t" for letter in text):
        raise ValueError("control characters are not allowed")
    return text


def _tooth(number: int) -> int:
    if number not in ALL_TEETH:
        raise ValueError(f"{number} is not the FDI number of a tooth")
    return number


Text = Annotated[
    str, StringConstraints(strip_whitespace=True, max_length=200), AfterValidator(without_controls)
]
Name = Annotated[
    str,
    StringConstraints(strip_whitespace=True, min_length=1, max_length=200),
    AfterValidator(without_controls),
]
Note = Annotated[
    str, StringConstraints(strip_whitespace=True, max_length=2000), AfterValidator(without_controls)
]
Fdi = Annotated[int, AfterValidator(_tooth)]


def check_unchanged(stored: Entry, was: Entry, what: str) -> None:
    """Refuse to replace details that someone else has changed since they were read."""
    if any(getattr(stored, name) != value for name, value in was):
        raise Conflict(f"Someone has just changed {what}. Reload the page, and try again.")


def complaints(errors: Iterable[Mapping[str, Any]]) -> str:
    """Pydantic's errors as sentences, without the values, which may be a patient's details."""

    def sentence(error: Mapping[str, Any]) -> str:
        field = ".".join(str(step) for step in error["loc"] if step != "body")
        return f"{field or 'The request'}: {error['msg'].removeprefix('Value error, ')}."

    return " ".join(map(sentence, islice(errors, 3)))


def now() -> datetime:
    return datetime.now(UTC).replace(microsecond=0)
