from typing import Any

from anyio import to_thread
from fastapi import APIRouter, Response
from fastapi.responses import StreamingResponse

from cuspid.api.clinic.dataset import dataset_zip
from cuspid.api.clinic.downloads import VisitFile, visit_file
from cuspid.dental.notation import Notation
from cuspid.reports.workbook import cohort_workbook
from cuspid.web.context import Id, Search, TheClinic, TheShared

router = APIRouter(tags=["Downloads"])

BINARY = {"schema": {"type": "string", "format": "binary"}}
_SHEET = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
_MEDIA_TYPES: dict[VisitFile, str] = {
    "report.pdf": "application/pdf",
    "report.html": "text/html",
    "fhir.json": "application/fhir+json",
    "result.json": "application/json",
}


def answers_with(*media_types: str) -> dict[str, Any]:
    """Route options for an endpoint whose answer is a file."""
    content = dict.fromkeys(media_types, BINARY)
    return {"response_class": Response, "responses": {200: {"content": content}}}


def _saved_as(name: str) -> dict[str, str]:
    return {"Content-Disposition": f'attachment; filename="{name}"'}


@router.get("/visits/{visit}/files/{name}", **answers_with(*_MEDIA_TYPES.values()))
async def download_report(
    shared: TheShared, visit: Id, name: VisitFile, notation: Notation = "fdi"
) -> Response:
    """The files that `cuspid screen` writes for a patient, with the corrections in them."""
    content = await to_thread.run_sync(
        visit_file, shared.clinic, visit, name, notation, limiter=shared.drawing
    )
    return Response(content, 200, _saved_as(f"visit-{visit}-{name}"), _MEDIA_TYPES[name])


@router.get("/cohort.xlsx", **answers_with(_SHEET))
def download_sheet(clinic: TheClinic, search: Search = "", notation: Notation = "fdi") -> Response:
    """The referral list and the patient-by-tooth sheet, of each patient's last visit."""
    content = cohort_workbook(clinic.records(search), notation=notation)
    return Response(content, 200, _saved_as("cohort.xlsx"), _SHEET)


@router.get("/dataset.zip", **answers_with("application/zip"))
def download_dataset(clinic: TheClinic) -> Response:
    """The teeth of reviewed visits, as `cuspid train` reads them."""
    return StreamingResponse(dataset_zip(clinic), 200, _saved_as("clinic.zip"), "application/zip")
