"""Listening: plain HTTP for this computer and, if asked, HTTPS with a secret for phones."""

import asyncio
import errno
import secrets
import socket
import threading
from contextlib import ExitStack
from typing import Self

import uvicorn

from cuspid.api.clinic import Clinic
from cuspid.errors import CuspidError
from cuspid.web.app import create_app
from cuspid.web.context import PhoneAccess, Shared
from cuspid.web.guard import Door, Guard
from cuspid.web.lan import certificate_for, choose_address

LOOPBACK = "127.0.0.1"
_LAST_PORT = 65535
_SECONDS_TO_FINISH = 10


class Server:
    """Serves a clinic on a thread of its own, for the length of a `with` block.

    Port 0 takes any free one. Phones use the next port up, at `address` only.
    """

    def __init__(
        self, clinic: Clinic, port: int, lan: bool = False, address: str | None = None
    ) -> None:
        if address is not None and not lan:
            raise CuspidError("--address is the address that phones use. Give --lan with it.")
        if not 0 <= port <= _LAST_PORT - lan:
            raise CuspidError(f"There is no port {port}. Choose one from 1024 to 65534.")
        self.shared = Shared(clinic)
        self._app = create_app(self.shared)
        self._listeners: list[tuple[uvicorn.Server, socket.socket]] = []
        with ExitStack() as sockets:
            own = sockets.enter_context(_bind(LOOPBACK, port))
            self.url = f"http://{LOOPBACK}:{own.getsockname()[1]}"
            self._listen(own, Door())
            if lan:
                host = choose_address(address)
                phones = sockets.enter_context(_bind(str(host), port and port + 1))
                certificate = certificate_for(host, clinic.store.root)
                door = Door((str(host),), secrets.token_urlsafe(24))
                self._listen(phones, door, str(certificate.path))
                # In the fragment, which a browser never sends and a server never logs.
                url = f"https://{host}:{phones.getsockname()[1]}/#/sign-in/{door.secret}"
                self.shared.phones = PhoneAccess(url=url, fingerprint=certificate.fingerprint)
            self._sockets = sockets.pop_all()
        self._thread = threading.Thread(target=lambda: asyncio.run(self._serve()), daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        """Requests in hand are finished first."""
        for server, _socket in self._listeners:
            server.should_exit = True
        self._thread.join()
        self.shared.background.stop()
        self._sockets.close()

    @property
    def is_running(self) -> bool:
        return self._thread.is_alive()

    def _listen(self, bound: socket.socket, door: Door, certificate: str | None = None) -> None:
        config = uvicorn.Config(
            Guard(self._app, door),
            ssl_certfile=certificate,
            lifespan="off",
            ws="none",
            proxy_headers=False,
            server_header=False,
            log_config=None,
            access_log=False,  # addresses hold the names that were searched for
            timeout_graceful_shutdown=_SECONDS_TO_FINISH,
        )
        self._listeners.append((uvicorn.Server(config), bound))

    async def _serve(self) -> None:
        await asyncio.gather(*(server.serve([bound]) for server, bound in self._listeners))


def _bind(host: str, port: int) -> socket.socket:
    try:
        bound = socket.create_server((host, port))
    except OSError as error:
        if error.errno == errno.EADDRNOTAVAIL:
            raise CuspidError(f"{host} is not this computer's address. Check --address.") from None
        cause = "is in use" if error.errno == errno.EADDRINUSE else "cannot be used"
        raise CuspidError(f"Port {port} {cause}. Choose another with --port.") from error
    # Connections inherit this. Without it, each answer's body waits 40 ms behind its headers.
    bound.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return bound
