"""Time the web app through `cuspid serve`, over loopback, with the clients on the same machine.

    python benchmarks/web.py [--photos FOLDER] [--patients 10000]

FOLDER holds one patient's photos; without it they are drawn. Either way they are 12 megapixels.
"""

import argparse
import re
import subprocess
import sys
import tempfile
import time
import uuid
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path
from statistics import median, quantiles

import httpx2 as httpx
from screening import save_patient

from cuspid.store import derived, patients, visits
from cuspid.store.patients import Details
from cuspid.store.store import Store
from cuspid.store.visits import VisitDetails

CLIENTS = 8
BROWSER_UPLOADS_AT_ONCE = 3


@contextmanager
def serving(data: Path) -> Iterator[httpx.Client]:
    options = ["--port", "0", "--no-browser", "--data-dir", data]
    command = [sys.executable, "-m", "cuspid", "serve", *options]
    with subprocess.Popen(command, stderr=subprocess.PIPE, encoding="utf-8") as server:
        try:
            first_line = server.stderr.readline()
            url = re.search(r"http\S+\d", first_line) or sys.exit(first_line)
            with httpx.Client(
                base_url=f"{url[0]}/api",
                headers={"X-Clinician": "Benchmark"},
                timeout=300,
                trust_env=False,
                event_hooks={"response": [httpx.Response.raise_for_status]},
            ) as client:
                yield client
        finally:
            server.terminate()


def seconds(work: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def new_visit(client: httpx.Client) -> int:
    technique = {"upper": "direct", "lower": "direct"}
    body = {"patient": {"name": "Timed"}, "visit": {"technique": technique}}
    return client.post("/patients", json=body).json()["visit"]["id"]


def unique(photos: Sequence[bytes]) -> list[bytes]:
    return [photo + uuid.uuid4().bytes for photo in photos]


def one_patient(client: httpx.Client, photos: Sequence[bytes]) -> float:
    """From the first byte sent to the chart drawn, sending as the capture page does."""
    visit, photos = new_visit(client), unique(photos)

    def chart() -> None:
        with ThreadPoolExecutor(BROWSER_UPLOADS_AT_ONCE) as pool:
            list(pool.map(lambda p: client.post(f"/visits/{visit}/photos", content=p), photos))
        client.get(f"/visits/{visit}/odontogram.svg")

    return seconds(chart)


def many_clients(client: httpx.Client, photos: Sequence[bytes]) -> None:
    def upload(visit: int, own: list[bytes]) -> None:
        for photo in own:
            client.post(f"/visits/{visit}/photos", content=photo)

    sent = {new_visit(client): unique(photos) for _ in range(CLIENTS)}
    waits, start = [], time.perf_counter()
    with ThreadPoolExecutor(CLIENTS) as pool:
        uploads = [pool.submit(upload, *each) for each in sent.items()]
        while not all(future.done() for future in uploads):
            waits += [seconds(client.get, path) for path in ("/patients", "/visits/1")]
            time.sleep(0.05)
        for future in uploads:
            future.result()
    took = time.perf_counter() - start
    kept = {p["sha256"] for visit in sent for p in client.get(f"/visits/{visit}").json()["photos"]}
    lost = sum(sha256(photo).hexdigest() not in kept for own in sent.values() for photo in own)
    print(f"{CLIENTS} clients, {CLIENTS * len(photos)} photos: {took:.1f} s, {lost} lost")
    print(
        f"  work list and visit meanwhile: median {median(waits) * 1000:.0f} ms, 95th percentile "
        f"{quantiles(waits, n=20)[-1] * 1000:.0f} ms, worst {max(waits) * 1000:.0f} ms"
    )


def one_key(client: httpx.Client, mark: int) -> None:
    edit = {"kind": "mark", "tooth": 11, "mark": mark}
    revision = client.get("/visits/1/revision").json()
    client.post("/visits/1/corrections", json={"edit": edit, "revision": revision})
    client.get("/visits/1/odontogram.svg")


def add_patients(data: Path, count: int) -> None:
    """Each gets a copy of the first visit's chart, without photos."""
    store = Store(data)
    with store.database.writing() as db:
        chart = derived.chart(db, visits.get(db, 1))
        for number in range(count):
            groups = {"school": f"School {number % 40}"}
            patient = patients.add(db, Details(name=f"Child {uuid.uuid4().hex}", groups=groups))
            derived.save(db, visits.get(db, visits.add(db, patient, VisitDetails())), chart)
    store.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--photos", type=Path)
    parser.add_argument("--patients", type=int, default=10_000)
    parser.add_argument("--repeats", type=int, default=5)
    arguments = parser.parse_args()
    repeats = range(arguments.repeats)
    with tempfile.TemporaryDirectory() as name:
        data = Path(name, "data")
        save_patient(arguments.photos, Path(name, "patient"))
        photos = [path.read_bytes() for path in sorted(Path(name, "patient").iterdir())]
        with serving(data) as client:
            first, *later = (one_patient(client, photos) for _ in range(1 + arguments.repeats))
            print(
                f"Six photos ({sum(map(len, photos)) / 1e6:.0f} MB) uploaded and charted: "
                f"{median(later):.2f} s; the first after starting, {first:.2f} s"
            )
            took = median(seconds(one_key, client, turn % 4) for turn in repeats)
            print(f"A grade saved and the chart redrawn: {took * 1000:.0f} ms")
            many_clients(client, photos)
        add_patients(data, arguments.patients)
        with serving(data) as client:
            print(f"With {arguments.patients:,} more patients:")
            for label, path in {
                "work list": "/patients?stage=review",
                "its last page": f"/patients?offset={arguments.patients}",
                "search": "/patients?search=ab+school+7",
                "cohort page": "/cohort",
            }.items():
                took = median(seconds(client.get, path) for _ in repeats)
                print(f"  {label}: {took * 1000:.0f} ms")
            print(f"  sheet: {seconds(client.get, '/cohort.xlsx'):.1f} s")


if __name__ == "__main__":
    main()
