import errno
import io
import os
import zipfile

import pytest
from drawn_clinic import DIRECT, correct, photo_bytes, photographed, place_of

from cuspid.api.clinic.dataset import dataset_zip, part_of
from cuspid.api.clinic.importing import importing
from cuspid.api.clinic.jobs import Job, screening_again
from cuspid.datasets import read_dataset
from cuspid.datasets.grades import labelled_teeth
from cuspid.errors import CuspidError
from cuspid.store.edits import MarkTooth, SignOff, Technique
from cuspid.store.vault import Vault


def fill(folder, *views):
    folder.mkdir(parents=True, exist_ok=True)
    for view in views:
        (folder / f"{view}.jpg").write_bytes(photo_bytes(view))


def run_import(clinic, folder, **options):
    return Job(importing(clinic, folder, "Sam", **options)).run()


def photo_counts(clinic):
    return sorted((row.name, row.summary.photos) for row in clinic.work_list().rows)


def test_a_cohort_is_imported_and_each_thing_left_out_is_named(clinic, tmp_path):
    school = tmp_path / "school"
    fill(school / "4A" / "Ada", "front", "lower")
    fill(school / "4B" / "ada", "front")
    fill(school / "Empty")
    fill(school / "Broken")
    (school / "Broken" / "a.jpg").write_bytes(b"")
    (school / "4B" / "ada" / "cut.jpg").write_bytes(photo_bytes("left")[:2000])
    if os.name == "posix":
        (school / "4A" / "loop").symlink_to(school)

    progress = run_import(clinic, school, occlusal="direct")

    assert (progress.state, progress.done) == ("done", 3)
    assert photo_counts(clinic) == [("Ada", 2), ("ada", 1)]
    assert {(problem.subject, problem.failed) for problem in progress.problems} == {
        *(("Empty", False), ("4B/ada", False), ("Broken", False), ("Broken", True))
    }
    (ada,) = clinic.work_list("4a").rows
    assert clinic.visit(ada.visit).chart.record.chart[36].state == "decayed"


def test_importing_again_adds_only_what_is_new_and_keeps_corrections(clinic, tmp_path):
    fill(tmp_path / "in" / "Ada", "front")
    run_import(clinic, tmp_path / "in")
    correct(clinic, 1, MarkTooth(tooth=11, mark=2))
    assert run_import(clinic, tmp_path / "in").unchanged == 1

    fill(tmp_path / "in" / "Ada", "upper")
    run_import(clinic, tmp_path / "in")
    assert photo_counts(clinic) == [("Ada", 2)]
    assert clinic.visit(1).chart.words[11].mark == 2


def test_a_folder_name_used_again_is_another_patient_unless_a_roster_says_otherwise(
    clinic, tmp_path
):
    roster = tmp_path / "roster.csv"
    roster.write_text("id,name,age,occlusal\n007,Ada Obi,9,mirror\n", encoding="utf-8")
    for options in ({}, {}, {"roster": roster}, {"roster": roster}):
        fill(tmp_path / "card" / "007", "front")
        run_import(clinic, tmp_path / "card", **options)
    assert [name for name, _ in photo_counts(clinic)] == ["007", "007", "Ada Obi"]
    visits = clinic.patient(clinic.work_list("obi").rows[0].patient).visits
    assert [(line.visit.age, line.visit.technique.upper) for line in visits] == [(9, "mirror")] * 2


def test_the_output_of_screen_is_imported_as_it_was_screened(clinic, models, tmp_path, monkeypatch):
    import cuspid
    from cuspid.screening.examine import Examined

    def examine(source, _models, occlusal, name):
        return Examined(
            models.examine(source, None, occlusal, name).model_copy(update={"path": name})
        )

    loaded = models.load(())
    loaded.versions, loaded.digest = {"grader": "of last year"}, "0"
    monkeypatch.setattr("cuspid.api.cohort.job.load_and_examine", examine)
    monkeypatch.setattr("cuspid.screening.models.Models.load", lambda _: loaded)
    for name in ("Ada", "Ben", "Cy"):
        fill(tmp_path / "in" / name, "upper", "lower")
    ada, _, _ = cuspid.screen(tmp_path / "in", tmp_path / "out", occlusal="direct").patients
    (tmp_path / "in" / "Ben").rename(tmp_path / "elsewhere")
    (tmp_path / "out" / "Cy" / "result.json").write_text('{"format_version": 99}', encoding="utf-8")

    problems = run_import(clinic, tmp_path / "out").problems

    assert photo_counts(clinic) == [("Ada", 2)]
    view = clinic.visit(1)
    assert view.chart.record.chart == ada.record.chart
    assert view.chart.record.models == {"grader": "of last year"}
    assert view.visit.technique == Technique(**DIRECT)
    assert "photos are gone" in problems[0].text and "newer Cuspid" in problems[1].text

    fill(tmp_path / "Phantom", "front")
    cuspid.screen(tmp_path / "Phantom", tmp_path / "demo", synthetic=True)
    run_import(clinic, tmp_path / "demo")
    assert ("Phantom (synthetic)", 1) in photo_counts(clinic)


def test_a_wrong_folder_is_refused_at_once(client, clinic, tmp_path):
    (tmp_path / "empty").mkdir()
    (tmp_path / "photos.zip").write_bytes(b"PK")
    wrong = {"nowhere": "does not exist", "empty": "no patient", "photos.zip": "is a file"}
    wrong |= {"data/photos": "own data folder", ".": "own data folder", "x" * 300: "Check"}
    for name, complaint in wrong.items():
        answer = client.post("/api/job/import", json={"folder": str(tmp_path / name)})
        assert answer.status_code == 422 and complaint in answer.json()["detail"]
    assert client.get("/api/job").json() is None
    assert "empty" in client.get("/api/folders", params={"path": str(tmp_path)}).json()["folders"]
    assert client.get("/api/folders", params={"path": str(tmp_path / "no")}).status_code == 422


def test_a_full_disk_stops_an_import_and_leaves_no_half_patient(clinic, tmp_path, monkeypatch):
    fill(tmp_path / "in" / "Ada", "front", "upper")
    keep, kept = Vault.keep, []

    def fills_up(*arguments):
        if kept:
            raise OSError(errno.ENOSPC, "No space left on device")
        kept.append(keep(*arguments))

    monkeypatch.setattr(Vault, "keep", fills_up)
    progress = run_import(clinic, tmp_path / "in")
    assert progress.state == "failed" and "No space" in progress.problems[0].text
    assert photo_counts(clinic) == []
    assert list((clinic.store.root / "photos").iterdir()) == []


def test_a_stopped_job_says_so(clinic, tmp_path):
    fill(tmp_path / "in" / "Ada", "front")
    job = Job(importing(clinic, tmp_path / "in", "Sam"))
    job.stopping.set()
    assert (job.run().state, photo_counts(clinic)) == ("stopped", [])


def test_screening_all_again_leaves_signed_visits_alone(clinic, models):
    signed, unsigned = (photographed(clinic, name, views=["front"]) for name in "ab")
    before = correct(clinic, signed, SignOff())
    models.alter = lambda tooth: None if tooth.fdi == 11 else tooth
    Job(screening_again(clinic)).run()
    assert clinic.visit(signed) == before
    assert clinic.visit(unsigned).chart.record.chart[11].state == "not_seen"


def test_the_export_is_a_data_set_of_what_clinicians_signed(clinic, tmp_path):
    visit = photographed(clinic, "Zebedee", views=["left", "lower"])
    correct(clinic, visit, MarkTooth(tooth=36, mark=3))
    correct(clinic, visit, MarkTooth(tooth=37, mark="filled"))
    view = correct(clinic, visit, SignOff())
    correct(clinic, photographed(clinic, views=["front"]), MarkTooth(tooth=11, mark=1))

    content = b"".join(dataset_zip(clinic))
    (tmp_path / "clinic.zip").write_bytes(content)
    left, lower = read_dataset(tmp_path / "clinic.zip").samples

    key = view.visit.patient.key
    assert (left.patient, left.split) == (lower.patient, lower.split) == (key, part_of(key))
    from_above, from_cheek = ({t.fdi: t for t in labelled_teeth(s)} for s in (lower, left))
    assert [from_above[fdi].grade for fdi in (35, 36, 37)] == [0, 3, 0]
    assert from_cheek[36].grade is None  # its decay may not show from there
    assert from_cheek[26].grade is None  # only the model has seen it
    x0, y0, x1, y1 = place_of(view, "lower", 36).box
    assert from_above[36].box == pytest.approx((x0 / 480, y0 / 360, x1 / 480, y1 / 360))
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        assert not any(b"Zebedee" in archive.read(name) for name in archive.namelist())


def test_nothing_reviewed_is_no_data_set(clinic):
    with pytest.raises(CuspidError, match="Sign one off"):
        dataset_zip(clinic)
