from typing import Annotated

import anyio
from anyio import to_thread
from fastapi import APIRouter, Query, Request, Response

from cuspid.api.clinic.clinic import Size
from cuspid.api.clinic.views import Arrival, VisitView
from cuspid.store.fields import Name
from cuspid.store.visits import Slot
from cuspid.web.context import Author, Id, TheClinic, TheShared
from cuspid.web.routes.files import BINARY, answers_with

router = APIRouter(tags=["Photos"])

_FILE_AS_BODY = {"requestBody": {"required": True, "content": {"image/*": BINARY}}}


@router.post("/visits/{visit}/photos", status_code=201, openapi_extra=_FILE_AS_BODY)
async def upload_photo(
    request: Request,
    shared: TheShared,
    author: Author,
    visit: Id,
    name: Annotated[Name, Query(description="The file's name: shown, never a path.")] = "photo",
    slot: Annotated[Slot | None, Query(description="The step of the guide.")] = None,
) -> Arrival:
    """The body is the file itself. The answer comes once it is screened and safely on the disk."""
    clinic = shared.clinic
    with clinic.store.vault.scratch() as scratch:
        async with await anyio.open_file(scratch, "wb") as file:
            async for chunk in request.stream():
                await file.write(chunk)
        return await to_thread.run_sync(
            clinic.admit, visit, scratch, name, author, slot, limiter=shared.screening
        )


@router.get("/photos/{photo}/{size}.jpg", **answers_with("image/jpeg"))
async def read_photo(shared: TheShared, photo: Id, size: Size) -> Response:
    """Turned by its record's `turn`, and without camera metadata."""
    content = await to_thread.run_sync(shared.clinic.picture, photo, size, limiter=shared.drawing)
    return Response(content, media_type="image/jpeg")


@router.delete("/photos/{photo}")
def delete_photo(clinic: TheClinic, photo: Id) -> VisitView:
    """Delete a photo for good. Marks on numbered teeth stay."""
    return clinic.delete_photo(photo)
