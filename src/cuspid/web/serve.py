"""`cuspid.serve`: the web app, until it is interrupted."""

import logging
import threading
import time
import webbrowser
from contextlib import suppress
from pathlib import Path

from cuspid.api.clinic import Clinic
from cuspid.api.predict import Paths
from cuspid.photos.phantom import Phantom
from cuspid.reports.pictures import jpeg
from cuspid.screening.examine import examine
from cuspid.web.server import Server

log = logging.getLogger(__name__)


def serve(
    *,
    port: int = 8750,
    data_dir: Path | str | None = None,
    model: Paths | None = None,
    browser: bool = True,
    lan: bool = False,
    address: str | None = None,
) -> None:
    """Serve the patients of `data_dir` to this computer and, with `lan`, to signed-in phones."""
    with (
        Clinic(data_dir, model) as clinic,
        Server(clinic, port, lan, address) as server,
        suppress(KeyboardInterrupt),
    ):
        # Models load on first use: let a drawing wait for that, and not the first patient.
        examine(jpeg(Phantom().photo().pixels), clinic.models)
        log.info("Cuspid is at %s. Stop it with Ctrl-C.", server.url)
        log.info("Patients and photos are kept in %s.", clinic.store.root)
        if phones := server.shared.phones:
            log.info("To sign a phone in, scan the code at %s/#/phones", server.url)
        if browser:
            page = f"{server.url}/#/phones" if phones else server.url
            threading.Thread(target=webbrowser.open, args=(page,), daemon=True).start()
        while server.is_running:
            time.sleep(0.25)  # unlike a join, Ctrl-C interrupts this on Windows too
