"""The application: its routes, and what each kind of refusal looks like."""

import mimetypes
from collections.abc import Callable
from typing import TypeVar

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.requests import ClientDisconnect

import cuspid
from cuspid.errors import CuspidError
from cuspid.screening.discovery import printable
from cuspid.screening.records import Record
from cuspid.store.errors import Conflict, NotFound, StorageFault
from cuspid.store.fields import complaints
from cuspid.web.context import Shared
from cuspid.web.limits import BodyLimit
from cuspid.web.routes import computer, files, general, pages, patients, photos, visits

DESCRIPTION = (
    "Everything that the pages do. Teeth are FDI numbers, and boxes are `[x0, y0, x1, y1]` in "
    "pixels of the upright, full-size photo. Over the local network, send the sign-in secret as "
    "`Authorization: Bearer`."
)

Fault = TypeVar("Fault", bound=Exception)


class Refusal(Record):
    detail: str
    """The cause and the cure, fit to be shown."""


def create_app(shared: Shared) -> FastAPI:
    """Serve it only through a `Guard`."""
    # FastAPI's own docs pages load their scripts from the internet, so /docs is one of ours.
    app = FastAPI(
        title="Cuspid",
        version=cuspid.__version__,
        description=DESCRIPTION,
        docs_url=None,
        redoc_url=None,
        responses={"4XX": {"model": Refusal, "description": "Refused. Nothing was changed."}},
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.shared = shared
    app.add_middleware(BodyLimit)

    @app.get("/healthz", tags=["General"])
    def health() -> dict[str, str]:
        """Answers once the data folder is open and photos can be sent."""
        return {"status": "ok"}

    for routes in (general, patients, visits, photos, files, computer):
        app.include_router(routes.router, prefix="/api")
    app.include_router(pages.router)
    # Windows takes these from its registry, where other programs often get them wrong.
    mimetypes.add_type("text/javascript", ".js")
    mimetypes.add_type("text/css", ".css")
    app.mount("/static", StaticFiles(directory=pages.STATIC))

    _refuse(app, CuspidError, 422, str)
    _refuse(app, NotFound, 404, str)
    _refuse(app, Conflict, 409, str)
    _refuse(app, StorageFault, 507, str)
    _refuse(app, OSError, 507, lambda error: str(StorageFault(error.strerror)))
    _refuse(app, RequestValidationError, 422, lambda error: complaints(error.errors()))
    _refuse(app, ClientDisconnect, 400, lambda _: "The upload was cut off. Send it again.")
    _refuse(app, Exception, 500, lambda _: "Cuspid met a fault of its own. Its log has the cause.")
    return app


def _refuse(app: FastAPI, kind: type[Fault], status: int, word: Callable[[Fault], str]) -> None:
    @app.exception_handler(kind)
    async def answer(_: Request, error: Fault) -> JSONResponse:
        return JSONResponse({"detail": printable(word(error))}, status)
