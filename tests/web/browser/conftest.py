"""Real Chromium, against a real server on loopback."""

import os
import shutil
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect, sync_playwright

from cuspid.api.clinic import Clinic
from cuspid.web.server import Server

DEVICES = {
    "desktop": {"viewport": {"width": 1440, "height": 900}},
    "phone": {"viewport": {"width": 390, "height": 800}, "is_mobile": True, "has_touch": True},
}
PATIENCE_MS = 60_000


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if path is None:
        give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        give_up("the browser tests need `chromium` on PATH")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(
            executable_path=path, args=["--disable-gpu", "--disable-quic"]
        )
        yield launched
        launched.close()


class Site:
    def __init__(self, data):
        self._data, self._running, self.port = data, ExitStack(), 0

    def start(self, **options):
        self.clinic = self._running.enter_context(Clinic(self._data))
        self.server = self._running.enter_context(Server(self.clinic, self.port, **options))
        self.url = self.server.url
        self.port = int(self.url.rpartition(":")[2])

    def stop(self):
        self._running.close()


@pytest.fixture
def site(models, tmp_path):
    running = Site(tmp_path / "data")
    running.start()
    yield running
    running.stop()


@pytest.fixture
def open_page(browser, site):
    """Opens a device of its own. A script error, a CSP violation or another host fails the test."""
    faults = []

    def note(message):
        # Chromium logs every refusal by the server, and tests provoke some.
        if message.type == "error" and "Failed to load resource" not in message.text:
            faults.append(message.text)

    def check_host(request):
        if "://127.0.0.1:" not in request.url:
            faults.append(request.url)

    with ExitStack() as contexts:

        def open_page(device, path="/", clinician="Dr Rao", url=None):
            context = browser.new_context(**DEVICES[device], ignore_https_errors=url is not None)
            contexts.callback(context.close)
            context.set_default_timeout(PATIENCE_MS)
            if clinician:
                context.add_init_script(
                    f'localStorage.cuspid ??= \'{{"clinician": "{clinician}"}}\''
                )
            page = context.new_page()
            page.on("console", note)
            page.on("pageerror", lambda error: faults.append(str(error)))
            page.on("request", check_host)
            page.goto(url or f"{site.url}/#{path}")
            return page

        yield open_page
    assert faults == []
