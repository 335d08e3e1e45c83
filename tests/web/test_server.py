"""Real sockets, all on loopback."""

import itertools
import random
import re
import socket
import ssl
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from hashlib import sha256
from ipaddress import IPv4Address
from types import SimpleNamespace

import httpx2 as httpx
import pytest
from drawn_clinic import VIEWS, photo_bytes, photographed

from cuspid.errors import CuspidError
from cuspid.web.lan import certificate_for, choose_address
from cuspid.web.server import Server


def connect(url, **options):
    headers = {"X-Clinician": "Sam"}
    options.setdefault("verify", False)  # plain HTTP: this only spares loading the system's roots
    return httpx.Client(base_url=url, headers=headers, timeout=60, trust_env=False, **options)


def test_eight_clients_upload_at_once_and_pages_answer_while_screening_is_stuck(
    clinic, models, monkeypatch
):
    entered, go_on = threading.Event(), threading.Event()

    def held_up(*arguments):
        entered.set()
        go_on.wait(60)
        return models.examine(*arguments)

    monkeypatch.setattr("cuspid.api.clinic.filing.examine", held_up)
    visits = [photographed(clinic, name, views=[]) for name in "abcd"] * 2  # two clients a visit

    def upload_all(visit):
        photos = [photo_bytes(view) for view in VIEWS]
        with connect(server.url) as client:
            for photo in photos:
                client.post(f"/api/visits/{visit}/photos", content=photo).raise_for_status()
        return {(visit, sha256(photo).hexdigest()) for photo in photos}

    with Server(clinic, 0) as server, ThreadPoolExecutor(8) as pool, connect(server.url) as reader:
        uploading = pool.map(upload_all, visits)
        assert entered.wait(60)
        assert reader.get("/api/patients").json()["counts"]["capture"] == 4
        assert reader.post("/api/patients", json={"patient": {"name": "e"}}).status_code == 201
        go_on.set()
        sent = set().union(*uploading)

    views = [clinic.visit(visit) for visit in set(visits)]
    assert {(photo.visit, photo.sha256) for view in views for photo in view.photos} == sent
    assert [len(view.chart.record.photos) for view in views] == [10] * 4


def test_an_upload_that_breaks_off_leaves_nothing(clinic, caplog):
    photographed(clinic, views=[])

    def half():
        yield photo_bytes("front")[:2000]
        raise ConnectionAbortedError

    with Server(clinic, 0) as server, connect(server.url) as client:
        with pytest.raises((ConnectionAbortedError, httpx.TransportError)):
            client.post("/api/visits/1/photos", content=half())
        assert client.get("/api/visits/1").json()["photos"] == []
    assert list((clinic.store.root / "incoming").iterdir()) == []
    assert "Traceback" not in caplog.text


def test_phones_get_tls_and_need_the_secret(clinic):
    with Server(clinic, 0, lan=True, address="127.0.0.1") as server, connect(server.url) as own:
        access = own.get("/api/phones").json()
        url, secret = access["url"].split("/#/sign-in/")
        assert own.get("/api/phones/code.svg").text.count("<path") > 0
        certificate = certificate_for(IPv4Address("127.0.0.1"), clinic.store.root)
        assert certificate.fingerprint == access["fingerprint"]
        with connect(url, verify=ssl.create_default_context(cafile=certificate.path)) as phone:
            assert phone.get("/api/patients").status_code == 401
            phone.post("/api/sign-in", json={"secret": secret}).raise_for_status()
            assert phone.get("/api/patients").status_code == 200
        with connect(url.replace("https", "http")) as plain, pytest.raises(httpx.TransportError):
            plain.get("/")
    with Server(clinic, 0, lan=True, address="127.0.0.1") as again:
        assert secret not in again.shared.phones.url
        assert again.shared.phones.fingerprint == access["fingerprint"]


def test_a_damaged_certificate_is_replaced(tmp_path):
    first = certificate_for(IPv4Address("127.0.0.1"), tmp_path)
    first.path.write_bytes(first.path.read_bytes()[:-90])
    assert certificate_for(IPv4Address("127.0.0.1"), tmp_path).fingerprint != first.fingerprint
    assert sys.platform == "win32" or first.path.stat().st_mode & 0o077 == 0


def test_the_address_for_phones_is_one_on_a_private_network(monkeypatch):
    def own(*addresses):
        adapter = SimpleNamespace(ips=[SimpleNamespace(ip=ip, is_IPv4=True) for ip in addresses])
        monkeypatch.setattr("ifaddr.get_adapters", lambda: [adapter])

    own("127.0.0.1", "172.17.0.1", "192.168.1.20")
    assert str(choose_address(None)) == "192.168.1.20"
    own("127.0.0.1")
    with pytest.raises(CuspidError, match="no local network"):
        choose_address(None)
    for wrong in ("0.0.0.0", "laptop"):
        with pytest.raises(CuspidError, match="not an address"):
            choose_address(wrong)


def test_a_port_that_cannot_be_had_is_explained(clinic):
    with (
        socket.create_server(("127.0.0.1", 0)) as taken,
        pytest.raises(CuspidError, match="--port"),
    ):
        Server(clinic, taken.getsockname()[1])
    with pytest.raises(CuspidError, match="no port"):
        Server(clinic, 70000)
    with pytest.raises(CuspidError, match="--lan"):
        Server(clinic, 0, address="127.0.0.1")


@contextmanager
def command(data):
    """`cuspid serve` itself, with the shipped models."""
    arguments = ["serve", "--port", "0", "--no-browser", "--data-dir", str(data)]
    launch = [sys.executable, "-c", "from cuspid.cli import main; main()", *arguments]
    with subprocess.Popen(launch, stderr=subprocess.PIPE, encoding="utf-8") as process:
        try:
            url = next(
                found[0] for line in process.stderr if (found := re.search(r"http\S+\d", line))
            )
            with connect(url) as client:
                yield process, client
        finally:
            process.kill()


def test_a_kill_at_any_moment_loses_nothing_that_was_acknowledged(tmp_path):
    photos, marks = {}, []

    def upload(client):
        photo = photo_bytes("front")
        answer = client.post("/api/visits/1/photos", content=photo).raise_for_status()
        photos[answer.json()["photo"]] = photo

    def save(client):
        edit = {"kind": "mark", "tooth": 11, "mark": len(marks) % 4}
        body = {"edit": edit, "revision": client.get("/api/visits/1/revision").json()}
        answer = client.post("/api/visits/1/corrections", json=body).raise_for_status()
        marks.append(answer.json()["history"][-1])

    def until_killed(work, client):
        with suppress(httpx.TransportError):
            for _ in itertools.count():
                work(client)

    for round_ in range(2):
        with command(tmp_path) as (process, client), ThreadPoolExecutor() as pool:
            if not round_:
                client.post("/api/patients", json={"patient": {"name": "Ada"}})
            upload(client)
            save(client)
            busy = [pool.submit(until_killed, work, client) for work in (upload, save)]
            time.sleep(random.Random(round_).uniform(0.1, 0.5))
            process.kill()
            for worker in busy:
                worker.result()

    with command(tmp_path) as (process, client):
        view = client.get("/api/visits/1").json()
        assert all(mark in view["history"] for mark in marks)
        assert photos.keys() <= {photo["id"] for photo in view["photos"]}
        assert set(photos.values()) <= {path.read_bytes() for path in tmp_path.rglob("original")}
        for photo in view["photos"]:
            client.get(f"/api/photos/{photo['id']}/small.jpg").raise_for_status()
        process.terminate()
        assert "Traceback" not in process.stderr.read()
        assert process.wait() == 0 or sys.platform == "win32"
