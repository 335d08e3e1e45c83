"""What reaches this computer's own files or the sign-in secret, and so is closed to phones."""

import io
from pathlib import Path
from typing import Annotated

import segno
from fastapi import APIRouter, Depends, HTTPException, Query, Response
from pydantic import AfterValidator, StringConstraints

from cuspid.api.clinic.importing import importing
from cuspid.api.clinic.jobs import Progress, screening_again
from cuspid.dental.terms import Occlusal
from cuspid.errors import CuspidError
from cuspid.files import real
from cuspid.photos import is_litter, natural_order
from cuspid.screening.discovery import printable
from cuspid.screening.records import Record
from cuspid.store.fields import Entry, without_controls
from cuspid.web.context import Author, PhoneAccess, TheShared, at_this_computer
from cuspid.web.routes.files import answers_with

router = APIRouter(tags=["On the computer only"], dependencies=[Depends(at_this_computer)])

_PathText = Annotated[
    str,
    StringConstraints(strip_whitespace=True, min_length=1, max_length=4096),
    AfterValidator(without_controls),
]


class Import(Entry):
    folder: _PathText
    occlusal: Occlusal | None = None
    roster: _PathText | None = None


class Folder(Record):
    path: str
    parent: str | None
    folders: dict[str, str]


def _path(text: str) -> Path:
    try:
        return real(Path(text.strip('"')).expanduser())  # Windows copies a path with quotes
    except (RuntimeError, OSError):
        raise CuspidError(f"{text} leads nowhere. Check the spelling of the path.") from None


def _unreadable(error: OSError) -> CuspidError:
    return CuspidError(f"Cannot read {error.filename}: {error.strerror}. Check the path.")


@router.post("/job/import", status_code=202)
def start_import(shared: TheShared, author: Author, order: Import) -> Progress:
    """Import a folder of photos, a folder of such folders, or the output of `cuspid screen`."""
    roster = _path(order.roster) if order.roster else None
    try:
        work = importing(shared.clinic, _path(order.folder), author, order.occlusal, roster)
    except OSError as error:
        raise _unreadable(error) from error
    return shared.background.start(work)


@router.post("/job/screen-again", status_code=202)
def start_screening_again(shared: TheShared) -> Progress:
    """Screen every visit that is not signed off with the models now in use."""
    return shared.background.start(screening_again(shared.clinic))


@router.get("/job")
def read_progress(shared: TheShared) -> Progress | None:
    """Of the running job, or else the last."""
    return shared.background.progress


@router.delete("/job", status_code=204)
def stop_job(shared: TheShared) -> None:
    """Patients who are finished stay."""
    shared.background.stop()


@router.get("/folders")
def list_folders(path: Annotated[_PathText, Query()] = "~") -> Folder:
    """For choosing a folder to import."""
    here = _path(path)
    try:
        inside = [one for one in here.iterdir() if not is_litter(one.name) and one.is_dir()]
    except OSError as error:
        raise _unreadable(error) from error
    return Folder(
        path=printable(str(here)),
        parent=None if here.parent == here else printable(str(here.parent)),
        folders={printable(f.name): printable(str(f)) for f in sorted(inside, key=natural_order)},
    )


@router.get("/phones")
def read_phone_access(shared: TheShared) -> PhoneAccess | None:
    """Null unless Cuspid was started with `--lan`."""
    return shared.phones


@router.get("/phones/code.svg", **answers_with("image/svg+xml"))
def draw_phone_code(shared: TheShared) -> Response:
    """The sign-in address as a QR code."""
    if shared.phones is None:
        raise HTTPException(404, "Phones cannot connect. Start Cuspid with --lan.")
    drawing = io.BytesIO()
    segno.make(shared.phones.url).save(drawing, kind="svg", light="#fff", omitsize=True)
    return Response(drawing.getvalue(), media_type="image/svg+xml")
