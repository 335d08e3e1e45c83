"""The Python API under the web app.

with Clinic("clinic-data") as clinic:
    visit = clinic.add_patient(Details(name="Ada")).visit
    view = clinic.add_photo(visit.id, Path("front.jpg"), author="Dr Rao").view
    clinic.correct(visit.id, MarkTooth(tooth=11, mark=1), view.visit.revision, author="Dr Rao")
"""

from cuspid.api.clinic.clinic import Clinic

__all__ = ["Clinic"]
