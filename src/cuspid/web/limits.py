"""How large a request may be."""

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

PHOTO_BYTES = 100_000_000
OTHER_BYTES = 100_000


class BodyLimit:
    """Refuses by the declared length before reading anything, and counts in case there is none."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        is_photo = scope["path"].endswith("/photos")
        limit = PHOTO_BYTES if is_photo else OTHER_BYTES
        declared, received = int(Headers(scope=scope).get("content-length", 0)), 0

        def check(size: int) -> None:
            if size > limit:
                what = "photo" if is_photo else "request"
                detail = f"The {what} is over the limit of {limit / 10**6:g} MB. Make it smaller."
                raise HTTPException(413, detail)

        async def counting() -> Message:
            nonlocal received
            check(declared)
            message = await receive()
            received += len(message.get("body", b""))
            check(received)
            return message

        await self.app(scope, counting, send)
