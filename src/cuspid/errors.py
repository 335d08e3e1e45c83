"""The errors that a user can act on."""

import difflib
from collections.abc import Iterable


class CuspidError(Exception):
    """Bad input or a fault outside Cuspid. The message gives the cause and the cure."""


def unknown_name(kind: str, name: str, known: Iterable[str]) -> CuspidError:
    """The error for a name that is not among `known`, with the likeliest meaning."""
    names = sorted(known)
    close = difflib.get_close_matches(name, names, n=1)
    hint = f" Did you mean {close[0]!r}?" if close else ""
    return CuspidError(f"There is no {kind} named {name!r}.{hint} Choose from: {', '.join(names)}.")
