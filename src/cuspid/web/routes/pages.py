"""The page itself, and the look that it shares with the reports. None of it is patient data."""

from functools import cache
from pathlib import Path

from fastapi import APIRouter, Response
from fastapi.responses import FileResponse

from cuspid.photos.phantom import Phantom
from cuspid.reports.pages import render
from cuspid.reports.pictures import jpeg
from cuspid.store.visits import Slot

STATIC = Path(__file__).parents[1] / "static"
_KEEP_A_WHILE = {"Cache-Control": "max-age=3600"}

router = APIRouter(include_in_schema=False)


@router.get("/")
@router.get("/docs")
def page() -> Response:
    return FileResponse(STATIC / "index.html", media_type="text/html")


@router.get("/brand/base.css")
def stylesheet() -> Response:
    return Response(render("base.css"), media_type="text/css")


@router.get("/brand/logo.svg")
def logo() -> Response:
    return Response(render("logo.svg"), headers=_KEEP_A_WHILE, media_type="image/svg+xml")


@router.get("/brand/guide/{slot}.jpg")
def guide_drawing(slot: Slot) -> Response:
    return Response(_drawing(slot), headers=_KEEP_A_WHILE, media_type="image/jpeg")


@cache
def _drawing(slot: Slot) -> bytes:
    view = slot.removesuffix("_open")
    return jpeg(Phantom(1, decay={}).photo(view, (640, 480), apart=view != slot).pixels)
