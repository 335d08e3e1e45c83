"""What a request must pass before it reaches the app, and the headers that every answer gets."""

import secrets
from dataclasses import dataclass

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

COOKIE = "__Host-cuspid"
SIGN_IN_PATH = "/api/sign-in"

HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


@dataclass(frozen=True)
class Door:
    """One way in: this computer's own, or the phones'."""

    hosts: tuple[str, ...] = ("127.0.0.1", "localhost")
    secret: str | None = None
    """What the API asks for at this door; None for this computer's own."""

    def opens_to(self, offered: str) -> bool:
        return self.secret is None or secrets.compare_digest(offered.encode(), self.secret.encode())


class Guard:
    def __init__(self, app: ASGIApp, door: Door) -> None:
        self.app = app
        self.door = door

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(HEADERS)
                headers.setdefault("Cache-Control", "no-store")  # no patient stays on a phone
            await send(message)

        if scope["type"] != "http":
            await self.app(scope, receive, send)
        elif refusal := self._refusal(HTTPConnection(scope)):
            status, detail = refusal
            await JSONResponse({"detail": detail}, status)(scope, receive, send_with_headers)
        else:
            await self.app({**scope, "door": self.door}, receive, send_with_headers)

    def _refusal(self, request: HTTPConnection) -> tuple[int, str] | None:
        headers, path = request.headers, request.scope["path"]
        host = headers.get("host", "")
        # Another site can point its own name at this computer; the Host header then gives it away.
        if host.partition(":")[0].lower() not in self.door.hosts:
            return 421, f"Open Cuspid at {self.door.hosts[0]}, not under another name."
        own_origin = f"{request.scope['scheme']}://{host}"
        foreign = headers.get("sec-fetch-site") in ("cross-site", "same-site")
        is_api = path.startswith("/api/")
        if headers.get("origin", own_origin) != own_origin or (foreign and is_api):
            return 403, "Another site may not use Cuspid. Open Cuspid's own address."
        if is_api and path != SIGN_IN_PATH:
            bearer = headers.get("authorization", "").removeprefix("Bearer ")
            if not self.door.opens_to(bearer or request.cookies.get(COOKIE, "")):
                return 401, "Sign in: scan the code on the Phones page of the computer."
        return None
