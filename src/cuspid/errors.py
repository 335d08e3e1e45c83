"""The errors that a user can act on."""

import difflib
from collections.abc import Iterable
from typing import get_args


class CuspidError(Exception):
    """Bad input or a fault outside Cuspid. The message gives the cause and the cure."""


def unknown_name(kind: str, name: str, known: Iterable[str]) -> CuspidError:
    """The error for a name that is not among `known`, with the likeliest meaning."""
    names = sorted(known)
    close = difflib.get_close_matches(name, names, n=1)
    hint = f" Did you mean {close[0]!r}?" if close else ""
    return CuspidError(f"There is no {kind} named {name!r}.{hint} Choose from: {', '.join(names)}.")


def check_choice(kind: str, value: str | None, choices: object) -> None:
    """Refuse a value that is given and is not one of a `Literal` type's."""
    if value is not None and value not in get_args(choices):
        raise unknown_name(kind, str(value), get_args(choices))
