from typing import Annotated

from anyio import to_thread
from fastapi import APIRouter, Body, Response

from cuspid.api.clinic.views import VisitView
from cuspid.dental.notation import Notation
from cuspid.reports.odontogram import odontogram
from cuspid.screening.patient import Dentition
from cuspid.store.edits import Edit
from cuspid.store.visits import VisitDetails
from cuspid.web.context import Author, Id, TheClinic, TheShared
from cuspid.web.routes.files import answers_with

router = APIRouter(prefix="/visits/{visit}", tags=["Visits"])


@router.get("")
def read_visit(clinic: TheClinic, visit: Id) -> VisitView:
    """The photos, the chart as corrected, and who changed what."""
    return clinic.visit(visit)


@router.get("/revision")
def read_revision(clinic: TheClinic, visit: Id) -> int:
    """A cheap way to learn whether the visit has changed."""
    return clinic.visit_details(visit).revision


@router.put("")
def change_visit(clinic: TheClinic, visit: Id, was: VisitDetails, now: VisitDetails) -> VisitView:
    """Refused with 409 unless the stored details are still `was`."""
    return clinic.change_visit(visit, was, now)


@router.delete("", status_code=204)
def delete_visit(clinic: TheClinic, visit: Id) -> None:
    """Delete a visit for good, with its photos and corrections."""
    clinic.delete_visit(visit)


@router.post("/corrections", status_code=201)
def correct(
    clinic: TheClinic,
    author: Author,
    visit: Id,
    edit: Annotated[Edit, Body()],
    revision: Annotated[int, Body(ge=0)],
) -> VisitView:
    """Make one edit. `revision` is the visit's, as you last saw it.

    What others have done since is kept. If it bears on this edit, the answer is 409.
    """
    return clinic.correct(visit, edit, revision, author)


@router.post("/corrections/{revision}/undo", status_code=201)
def undo(clinic: TheClinic, author: Author, visit: Id, revision: Id) -> VisitView:
    """Take a correction back. That is a correction too, and undoing it is a redo."""
    return clinic.undo(visit, revision, author)


@router.post("/screenings")
async def screen_again(shared: TheShared, visit: Id) -> VisitView:
    """Screen the photos with the models now in use. Every correction stays."""
    return await to_thread.run_sync(shared.clinic.screen_again, visit, limiter=shared.screening)


@router.get("/odontogram.svg", **answers_with("image/svg+xml"))
def draw_odontogram(
    clinic: TheClinic, visit: Id, notation: Notation = "fdi", dentition: Dentition | None = None
) -> Response:
    """The tooth chart. `dentition` adds rows for teeth that are not on it yet."""
    record = clinic.visit(visit).chart.record
    drawing = odontogram(record.chart, notation, record.top_grade, dentition)
    return Response(drawing, media_type="image/svg+xml")
