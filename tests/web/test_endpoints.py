import errno
import io
import json
import re
import zipfile

import pytest
from drawn_clinic import correct, photo_bytes, photographed
from PIL import Image
from pypdf import PdfReader

from cuspid.store.edits import MarkTooth, SignOff
from cuspid.store.vault import Vault

AWKWARD_NAME = '=1+1 <script>alert("x")</script> #panic() 李'


def upload(client, content, visit=1, **query):
    return client.post(f"/api/visits/{visit}/photos", content=content, params=query)


def stored_files(clinic):
    return [path for path in clinic.store.root.glob("*/**/*") if path.is_file()]


def test_a_visit_from_start_to_signature(client):
    visit = client.post("/api/patients", json={"patient": {"name": "Ada"}}).json()["visit"]
    arrival = upload(client, photo_bytes("front"), visit["id"], slot="front").json()
    assert arrival["view"]["photos"][0]["added_by"] == "Dr Rao"
    revision = client.get("/api/visits/1/revision").json()

    body = {"revision": revision, "edit": {"kind": "mark", "tooth": 11, "mark": 2}}
    view = client.post("/api/visits/1/corrections", json=body).json()
    assert view["summary"]["advice"] == "soon"
    assert client.post("/api/visits/1/corrections", json=body).status_code == 409

    view = client.post(f"/api/visits/1/corrections/{revision + 1}/undo").json()
    body = {"revision": view["visit"]["revision"], "edit": {"kind": "sign_off"}}
    client.post("/api/visits/1/corrections", json=body)
    (row,) = client.get("/api/patients", params={"stage": "reviewed"}).json()["rows"]
    assert (row["summary"]["advice"], row["summary"]["signed_by"]) == ("routine", "Dr Rao")


def test_a_client_cannot_say_what_the_model_showed(client, clinic):
    visit = photographed(clinic, views=["front"])
    edit = {"kind": "mark", "tooth": 11, "mark": 2, "model_grade": 2, "accepted": True}
    body = {"revision": clinic.visit_details(visit).revision, "edit": edit}
    word = client.post("/api/visits/1/corrections", json=body).json()["chart"]["words"]["11"]
    assert (word["model_grade"], word["accepted"]) == (0, False)


def test_downloads_hold_the_corrections_and_keep_a_name_as_text(client, clinic):
    visit = photographed(clinic, AWKWARD_NAME, views=["lower"])
    correct(clinic, visit, MarkTooth(tooth=36, mark="filled"))
    correct(clinic, visit, SignOff())

    def download(name):
        answer = client.get(f"/api/visits/1/files/{name}")
        assert answer.headers["content-disposition"] == f'attachment; filename="visit-1-{name}"'
        return answer

    pdf = PdfReader(io.BytesIO(download("report.pdf").content))
    text = " ".join(" ".join(page.extract_text() for page in pdf.pages).split())
    assert "Reviewed by Dr Rao" in text and "#panic()" in text
    assert "<script>" not in download("report.html").text
    assert download("result.json").json()["chart"]["36"]["state"] == "filled"
    assert "Dr Rao" in json.dumps(download("fhir.json").json())

    sheet = client.get("/api/cohort.xlsx").content
    with zipfile.ZipFile(io.BytesIO(sheet)) as parts:
        assert "=1+1 &lt;script&gt;" in "".join(parts.read(n).decode() for n in parts.namelist())
        assert not any(b"<f>" in parts.read(name) for name in parts.namelist())


def test_downloads_of_an_empty_visit_never_call_it_clear(client, clinic):
    photographed(clinic, views=[])
    assert client.get("/api/visits/1/files/result.json").json()["referral"]["advice"] == "retake"
    for path in ("visits/1/files/report.pdf", "visits/1/odontogram.svg", "cohort.xlsx"):
        assert client.get(f"/api/{path}").status_code == 200
    assert "Sign one off" in client.get("/api/dataset.zip").json()["detail"]


@pytest.mark.parametrize("format", ["HEIF", "JPEG"])
def test_a_photo_is_shown_as_a_jpeg_without_camera_metadata(client, clinic, format):
    photographed(clinic, views=[])
    exif = Image.Exif()
    exif[0x010F] = "Acme Phone"
    quick = {"enc_params": {"preset": "ultrafast"}} if format == "HEIF" else {}
    content = photo_bytes("upper", format, exif=exif.tobytes(), **quick)
    assert b"Acme" in content
    assert upload(client, content).json()["view"]["chart"]["record"]["photos"][0]["view"] == "upper"
    for size in ("small", "screen", "full"):
        shown = client.get(f"/api/photos/1/{size}.jpg").content
        assert Image.open(io.BytesIO(shown)).format == "JPEG" and b"Acme" not in shown


@pytest.mark.parametrize("name", ["../../outside.jpg", "/outside.jpg", "C:\\outside.jpg", "NUL"])
def test_a_name_is_never_a_path(client, clinic, tmp_path, name):
    photographed(clinic, name, views=[])
    assert (
        upload(client, photo_bytes("front"), name=name).json()["view"]["photos"][0]["name"] == name
    )
    (stored,) = stored_files(clinic)
    shape = r"data/photos/[0-9a-f]{32}/1/[0-9a-f]{64}/original"
    assert re.fullmatch(shape, stored.relative_to(tmp_path).as_posix())


def test_what_is_not_a_whole_photo_is_refused_with_the_cause(client, clinic):
    photographed(clinic, views=[])
    huge = io.BytesIO()
    Image.new("RGB", (8, 8)).save(huge, "BMP")
    huge.seek(18)
    huge.write((30_000).to_bytes(4, "little") * 2)
    for content, cause in [
        (b"", "empty"),
        (b"<svg onload='x'/>", "not a JPEG"),
        (photo_bytes("front")[:3000], "cut off"),
        (huge.getvalue(), "megapixels"),
    ]:
        answer = upload(client, content, name="x.jpg")
        assert answer.status_code == 422 and cause in answer.json()["detail"]
    assert stored_files(clinic) == []


def test_limits_hold_whether_or_not_a_length_is_declared(client, clinic, monkeypatch):
    photographed(clinic, views=["front"])
    monkeypatch.setattr("cuspid.api.clinic.filing.MAX_PHOTOS", 1)
    assert "at most 1 photos" in upload(client, photo_bytes("upper")).json()["detail"]
    monkeypatch.setattr("cuspid.web.limits.PHOTO_BYTES", 1000)
    assert upload(client, bytes(1001)).status_code == 413
    assert upload(client, iter([bytes(600), bytes(600)])).status_code == 413
    assert client.post("/api/patients", json={"patient": {"name": "x" * 10**6}}).status_code == 413
    assert len(stored_files(clinic)) == 1


@pytest.mark.parametrize("code", [errno.ENOSPC, errno.EROFS])
def test_an_upload_to_a_full_or_read_only_disk_is_not_acknowledged(
    client, clinic, monkeypatch, code
):
    photographed(clinic, views=[])

    def refuse(*_):
        raise OSError(code, "Cannot write")

    monkeypatch.setattr(Vault, "keep", refuse)
    answer = upload(client, photo_bytes("front"))
    assert answer.status_code == 507 and "free space" in answer.json()["detail"]
    assert clinic.visit(1).photos == [] and stored_files(clinic) == []


@pytest.mark.parametrize(
    ("path", "body", "complaint"),
    [
        ("patients", {"patient": {"name": " "}}, "patient.name"),
        ("patients", {"patient": {"name": "a\0b"}}, "control characters"),
        ("patients", {"patient": {"name": "\ud800"}}, "patient.name"),
        ("patients", {"patient": {"name": "a", "nmae": "b"}}, "patient.nmae"),
        ("patients/1/visits", {"age": float("nan")}, "age"),
        ("patients/1/visits", {"day": "2026-02-30"}, "day"),
        ("visits/1/corrections", {"kind": "mark", "tooth": 19, "mark": 1}, "FDI number"),
        ("visits/1/corrections", {"kind": "mark", "tooth": 11, "mark": 5}, "mark"),
        ("visits/1/corrections", {"kind": "condition", "condition": "flu"}, "condition"),
        (
            "visits/1/corrections",
            {"kind": "remove_box", "place": {"photo": 1, "box": [0, 0, 10**400, 9]}},
            "box",
        ),
        ("job/import", {"folder": "a\0b"}, "control characters"),
    ],
)
def test_bad_fields_are_named(client, clinic, path, body, complaint):
    photographed(clinic, views=["front"])
    body = {"revision": 2, "edit": body} if "kind" in body else body
    as_json = {"Content-Type": "application/json"}
    answer = client.post(f"/api/{path}", content=json.dumps(body), headers=as_json)
    assert answer.status_code == 422 and complaint in answer.json()["detail"]


def test_every_endpoint_refuses_nonsense_with_a_sentence_and_changes_nothing(client, clinic):
    before = clinic.visit(photographed(clinic, views=["front"]))
    paths = client.get("/openapi.json").json()["paths"]
    assert len(paths) > 20
    for template, methods in paths.items():
        for method, operation in methods.items():
            assert operation["description"]
            named = template.replace("{size}", "small").replace("{name}", "result.json")
            tries = [(re.sub(r"{\w+}", n, named), b"{}") for n in ("99", "-1", "x", "9" * 30)]
            tries = tries if "{" in named else []
            if "requestBody" in operation:
                bodies = (b"{", b"[1]", b"\xff\xfe", b"[" * 5000, b'{"\\ud800": 1}')
                tries += [(re.sub(r"{\w+}", "1", named), body) for body in bodies]
            for path, body in tries:
                as_json = {"Content-Type": "application/json"}
                answer = client.request(method, path, content=body, headers=as_json)
                assert answer.status_code in (400, 404, 422), (method, path, body[:9])
                assert isinstance(answer.json()["detail"], str)
    assert clinic.visit(1) == before


def test_a_change_needs_a_name(client, clinic):
    photographed(clinic, views=[])
    client.headers["X-Clinician"] = "%20"
    assert "X-Clinician" in upload(client, photo_bytes("front")).json()["detail"]
    del client.headers["X-Clinician"]
    assert "X-Clinician" in upload(client, photo_bytes("front")).json()["detail"]
