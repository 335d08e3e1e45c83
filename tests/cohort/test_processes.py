"""The real models, in real processes that die."""

import socket
import subprocess
import sys
import time

import pytest

import cuspid
from cuspid.api.cohort import cluster
from cuspid.photos.phantom import Phantom
from cuspid.screening.results import PATIENT_FILES, publish

PATIENTS = 5


@pytest.fixture(scope="module")
def photos(tmp_path_factory):
    folder = tmp_path_factory.mktemp("photos")
    for seed in range(PATIENTS):
        (folder / f"p{seed}").mkdir()
        Phantom(seed).photo("front", (320, 240)).save(folder / f"p{seed}" / "a.jpg")
    return folder


def findings(screening):
    return [patient.record.model_dump(exclude={"screened_at"}) for patient in screening.patients]


@pytest.fixture(scope="module")
def expected(photos, tmp_path_factory):
    return findings(cuspid.screen(photos, tmp_path_factory.mktemp("out")))


def test_a_kill_loses_nothing_finished(photos, expected, tmp_path):
    command = [sys.executable, "-m", "cuspid", "screen", photos, "--out", tmp_path]
    with subprocess.Popen(command) as process:
        while process.poll() is None and not (tmp_path / "p0/result.json").exists():
            time.sleep(0.01)
        process.kill()
    finished = {path.parent.name for path in tmp_path.glob("*/result.json")}
    assert finished
    assert all((tmp_path / name / file).is_file() for name in finished for file in PATIENT_FILES)
    screening = cuspid.screen(photos, tmp_path)
    assert {patient.id for patient in screening.patients if patient.skipped} == finished
    assert findings(screening) == expected


def test_a_cluster_gives_the_same_results_though_a_worker_dies(
    photos, expected, tmp_path, monkeypatch
):
    distributed = pytest.importorskip("distributed")
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with distributed.LocalCluster(n_workers=2, processes=True, **options) as local:
        killed = []

        def kill_a_busy_worker_and_publish(folder, files):
            for nanny in list(local.workers.values()):
                state = local.scheduler.workers.get(nanny.worker_address)
                if not killed and state and state.processing:
                    killed.append(nanny.pid)
                    pytest.importorskip("psutil").Process(nanny.pid).kill()
            publish(folder, files)

        monkeypatch.setattr("cuspid.api.screen.publish", kill_a_busy_worker_and_publish)
        screening = cuspid.screen(photos, tmp_path, scheduler=local.scheduler_address)
    assert killed
    assert findings(screening) == expected


def test_a_worker_with_other_models_is_refused():
    with pytest.raises(cuspid.CuspidError, match="other models"):
        cluster._same_models((), "another digest", cuspid.__version__)


def test_a_scheduler_that_does_not_answer(photos, tmp_path, monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.2)
    with socket.socket() as silent, pytest.raises(cuspid.CuspidError, match="No Dask scheduler"):
        silent.bind(("127.0.0.1", 0))
        cuspid.screen(photos, tmp_path, scheduler=f"tcp://127.0.0.1:{silent.getsockname()[1]}")
