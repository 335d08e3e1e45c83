from typing import Annotated

from fastapi import APIRouter, Body, Query

from cuspid.api.clinic.views import PatientView, VisitView
from cuspid.store.patients import Details
from cuspid.store.summary import Stage
from cuspid.store.visits import VisitDetails
from cuspid.store.worklist import WorkList
from cuspid.web.context import LARGEST_INTEGER, Id, Search, TheClinic

router = APIRouter(prefix="/patients", tags=["Patients"])


@router.get("")
def work_list(
    clinic: TheClinic,
    search: Search = "",
    stage: Stage | None = None,
    limit: Annotated[int, Query(ge=1, le=500)] = 50,
    offset: Annotated[int, Query(ge=0, le=LARGEST_INTEGER)] = 0,
) -> WorkList:
    """Patients by their last visit: the most urgent first, then the most uncertain."""
    return clinic.work_list(search, stage, limit, offset)


@router.post("", status_code=201)
def add_patient(
    clinic: TheClinic, patient: Details, visit: Annotated[VisitDetails | None, Body()] = None
) -> VisitView:
    """Add a patient, with their first visit."""
    return clinic.add_patient(patient, visit)


@router.get("/{patient}")
def read_patient(clinic: TheClinic, patient: Id) -> PatientView:
    """A patient's visits, with what changed from each to the next."""
    return clinic.patient(patient)


@router.put("/{patient}")
def change_patient(clinic: TheClinic, patient: Id, was: Details, now: Details) -> PatientView:
    """Refused with 409 unless the stored details are still `was`."""
    return clinic.change_patient(patient, was, now)


@router.delete("/{patient}", status_code=204)
def delete_patient(clinic: TheClinic, patient: Id) -> None:
    """Delete a patient for good, with every visit, photo and correction."""
    clinic.delete_patient(patient)


@router.post("/{patient}/visits", status_code=201)
def add_visit(clinic: TheClinic, patient: Id, details: VisitDetails) -> VisitView:
    """Start another visit."""
    return clinic.add_visit(patient, details)
