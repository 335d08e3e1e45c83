from typing import Annotated, get_args

from fastapi import APIRouter, Body, HTTPException, Response

import cuspid
from cuspid.dental.notation import ALL_TEETH, Notation, format_tooth, tooth_name
from cuspid.dental.terms import GRADE_MEANINGS
from cuspid.reports import wording
from cuspid.screening.discovery import MAX_PHOTOS
from cuspid.screening.records import Record
from cuspid.store.fields import Text
from cuspid.store.statistics import CohortFigures
from cuspid.web.context import Search, TheClinic, TheDoor
from cuspid.web.guard import COOKIE
from cuspid.web.limits import PHOTO_BYTES

router = APIRouter(tags=["General"])


class About(Record):
    version: str
    models: dict[str, str]
    local: bool
    """Whether you are at the computer that runs Cuspid."""
    limits: dict[str, int]
    teeth: dict[int, dict[str, str]]
    grades: tuple[str, ...] = GRADE_MEANINGS
    advice: dict[str, str] = wording.ADVICE_NAMES
    advice_tones: dict[str, str] = wording.ADVICE_TONES
    conditions: dict[str, str] = wording.CONDITION_NAMES
    views: dict[str, str] = wording.VIEW_NAMES
    doubts: dict[str, str] = wording.DOUBT_NAMES


@router.get("/about")
def about(clinic: TheClinic, door: TheDoor) -> About:
    """The version, models and limits, and the names of things."""
    teeth = {
        fdi: {"name": tooth_name(fdi)} | {n: format_tooth(fdi, n) for n in get_args(Notation)}
        for fdi in ALL_TEETH
    }
    models, local = clinic.models.versions, door.secret is None
    limits = {"photo_bytes": PHOTO_BYTES, "photos_in_a_visit": MAX_PHOTOS}
    return About(version=cuspid.__version__, models=models, local=local, limits=limits, teeth=teeth)


@router.post("/sign-in", status_code=204)
def sign_in(door: TheDoor, response: Response, secret: Annotated[Text, Body(embed=True)]) -> None:
    """Trade the secret of the QR code for a cookie. Programs can send it as a bearer token."""
    if not door.opens_to(secret):
        raise HTTPException(401, "That code is out of date. Scan the one on the computer again.")
    if door.secret is not None:
        response.set_cookie(COOKIE, secret, secure=True, httponly=True, samesite="strict")


@router.get("/cohort")
def cohort(clinic: TheClinic, search: Search = "") -> CohortFigures:
    """Prevalence, DMFT and dmft, and how often the model and the clinicians agree."""
    return clinic.cohort(search)
