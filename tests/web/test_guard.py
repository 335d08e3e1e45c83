import re

import pytest
from drawn_clinic import photographed
from fastapi.testclient import TestClient

from cuspid.web.guard import Door, Guard
from cuspid.web.routes.pages import STATIC

NEW_PATIENT = {"patient": {"name": "Ada"}}


@pytest.fixture
def phone(app, client):
    door = Door(("127.0.0.1",), "open-sesame")
    return TestClient(Guard(app, door), "https://127.0.0.1:8751", headers={"X-Clinician": "Sam"})


@pytest.mark.parametrize("host", ["other.example", "127.0.0.1.other.example:8750", ""])
def test_another_name_for_this_computer_gets_nothing(client, host):
    assert client.get("/api/patients", headers={"Host": host}).status_code == 421
    assert client.get("/healthz", headers={"Host": "localhost:8750"}).json() == {"status": "ok"}


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://other.example"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:9999"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_another_site_can_neither_read_nor_change(client, clinic, headers):
    assert client.get("/api/patients", headers=headers).status_code == 403
    assert client.post("/api/patients", json=NEW_PATIENT, headers=headers).status_code == 403
    assert clinic.work_list().rows == []


def test_the_app_s_own_pages_get_through_and_a_link_may_lead_to_them(client):
    own = {"Origin": "http://127.0.0.1:8750", "Sec-Fetch-Site": "same-origin"}
    assert client.post("/api/patients", json=NEW_PATIENT, headers=own).status_code == 201
    assert client.get("/", headers={"Sec-Fetch-Site": "cross-site"}).status_code == 200


def test_no_answer_may_be_framed_sniffed_or_kept(client, clinic):
    photographed(clinic, views=["front"])
    for path in ("/", "/api/patients", "/api/photos/1/small.jpg", "/api/visits/9"):
        headers = client.get(path).headers
        assert "frame-ancestors 'none'" in headers["content-security-policy"]
        assert "unsafe" not in headers["content-security-policy"]
        assert (headers["cache-control"], headers["x-content-type-options"]) == (
            "no-store",
            "nosniff",
        )


def test_the_pages_name_no_other_site_and_never_write_markup():
    sources = "".join(path.read_text(encoding="utf-8") for path in STATIC.rglob("*.*"))
    assert set(re.findall(r"https?://[^\"'\s)]+", sources)) == {"http://www.w3.org/2000/svg"}
    assert not re.search(r"innerHTML|outerHTML|insertAdjacentHTML", sources)


def test_a_phone_gets_nothing_of_the_api_until_it_signs_in(phone, clinic):
    photographed(clinic, views=["front"])
    for template, methods in phone.get("/openapi.json").json()["paths"].items():
        for method in methods if template not in ("/healthz", "/api/sign-in") else ():
            assert phone.request(method, re.sub(r"{\w+}", "1", template)).status_code == 401
    assert phone.post("/api/sign-in", json={"secret": "é"}).status_code == 401

    cookie = phone.post("/api/sign-in", json={"secret": "open-sesame"}).headers["set-cookie"]

    assert all(flag in cookie for flag in ("HttpOnly", "Secure", "SameSite=strict"))
    assert len(phone.get("/api/patients").json()["rows"]) == 1


def test_a_signed_in_phone_cannot_reach_the_computer_s_files_or_the_code(phone, tmp_path):
    phone.headers["Authorization"] = "Bearer open-sesame"
    assert phone.get("/api/about").json()["local"] is False
    assert phone.post("/api/job/import", json={"folder": str(tmp_path)}).status_code == 403
    for path in ("folders", "phones", "phones/code.svg", "job"):
        assert phone.get(f"/api/{path}").status_code == 403
