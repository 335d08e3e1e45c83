import pytest
from drawn_clinic import KnowingModels
from fastapi.testclient import TestClient

from cuspid.api.clinic import Clinic
from cuspid.web.app import create_app
from cuspid.web.context import Shared
from cuspid.web.guard import Door, Guard


@pytest.fixture
def models(monkeypatch):
    knowing = KnowingModels()
    monkeypatch.setattr("cuspid.api.clinic.filing.examine", knowing.examine)
    monkeypatch.setattr("cuspid.api.clinic.clinic.Models", knowing)
    return knowing


@pytest.fixture
def clinic(models, tmp_path):
    with Clinic(tmp_path / "data") as opened:
        yield opened


@pytest.fixture(scope="session")
def app():
    """Made once, since that is slow; each test gives it a clinic of its own."""
    return create_app(None)


@pytest.fixture
def client(app, clinic):
    app.state.shared = Shared(clinic)
    headers = {"X-Clinician": "Dr%20Rao"}
    yield TestClient(Guard(app, Door()), "http://127.0.0.1:8750", headers=headers)
    app.state.shared.background.stop()
