"""What endpoints are given, beside their own parameters."""

from dataclasses import dataclass, field
from typing import Annotated
from urllib.parse import unquote

from anyio import CapacityLimiter
from fastapi import Depends, Header, HTTPException, Path, Query, Request
from pydantic import ValidationError

from cuspid.api.clinic.clinic import Clinic, checked_name
from cuspid.api.clinic.jobs import Background
from cuspid.screening.batch import WORKERS
from cuspid.screening.records import Record
from cuspid.web.guard import Door

LARGEST_INTEGER = 2**53


class PhoneAccess(Record):
    url: str
    """Opening it signs a phone in."""
    fingerprint: str
    """SHA-256, of the certificate."""


@dataclass
class Shared:
    clinic: Clinic
    phones: PhoneAccess | None = None
    background: Background = field(default_factory=Background)
    # Slow work queues here and not in the thread pool, which stays free for the pages.
    screening: CapacityLimiter = field(default_factory=lambda: CapacityLimiter(WORKERS))
    drawing: CapacityLimiter = field(default_factory=lambda: CapacityLimiter(WORKERS))


async def _shared(request: Request) -> Shared:
    shared: Shared = request.app.state.shared
    return shared


async def _clinic(request: Request) -> Clinic:
    return (await _shared(request)).clinic


async def _door(request: Request) -> Door:
    door: Door = request.scope["door"]
    return door


async def _author(
    name: Annotated[
        str, Header(alias="X-Clinician", description="Who makes the change, percent-encoded.")
    ],
) -> str:
    try:
        return checked_name(unquote(name))
    except ValidationError:
        raise HTTPException(422, "X-Clinician must be a name of 1 to 200 characters.") from None


async def at_this_computer(request: Request) -> None:
    if (await _door(request)).secret is not None:
        raise HTTPException(403, "This can be done only on the computer that runs Cuspid.")


TheShared = Annotated[Shared, Depends(_shared)]
TheClinic = Annotated[Clinic, Depends(_clinic)]
TheDoor = Annotated[Door, Depends(_door)]
Author = Annotated[str, Depends(_author)]
Id = Annotated[int, Path(ge=0, le=LARGEST_INTEGER)]
Search = Annotated[
    str, Query(max_length=200, description="Words from a name, reference, school or class.")
]
