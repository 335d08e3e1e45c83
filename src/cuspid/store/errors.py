"""Refusals that a caller may want to tell apart."""

from cuspid.errors import CuspidError


class NotFound(CuspidError):
    def __init__(self, kind: str, number: int) -> None:
        super().__init__(f"There is no {kind} {number}. Someone may have deleted it.")


class Conflict(CuspidError):
    """Someone else changed the same thing first. Nothing was saved."""


class StorageFault(CuspidError):
    """The disk is full, read-only or damaged. Nothing was saved, and nothing was lost."""

    def __init__(self, cause: object) -> None:
        super().__init__(
            f"The data folder cannot be used: {cause}. Check that its disk has free space and "
            "can be written to, then try again. If it is damaged, restore it from a backup."
        )
