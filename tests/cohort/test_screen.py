import errno
import json
import os
import shutil
import sys
from pathlib import Path

import pytest
from PIL import ExifTags, Image
from typer.testing import CliRunner

import cuspid
from cuspid.cli import app
from cuspid.files import LOCK_FILE, claimed
from cuspid.screening.discovery import MAX_PHOTOS
from cuspid.screening.results import PATIENT_FILES

pytestmark = pytest.mark.usefixtures("models")
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's freedom with names")


@pytest.fixture
def screen(tmp_path, monkeypatch):
    # Typesetting is most of a patient's time, and has tests of its own.
    monkeypatch.setattr("cuspid.api.cohort.job.patient_pdf", lambda report: report.name.encode())
    return lambda folder="", out="out", **options: cuspid.screen(
        tmp_path / "photos" / folder, tmp_path / out, **options
    )


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def redone(screening):
    return [patient.id for patient in screening.patients if not patient.skipped]


def problems(screening):
    return "\n".join(f"{problem.subject}: {problem.text}" for problem in screening.problems)


def test_one_patient_gets_every_file_and_no_camera_metadata(tmp_path, add_photo):
    exif = Image.Exif()
    exif[ExifTags.Base.Model] = "TellTalePhone"
    folder = add_photo("ana/a.jpg", exif=exif).parent
    cuspid.screen(folder, tmp_path / "out")
    files = contents(tmp_path / "out")
    assert {*files} == {
        tmp_path / "out/cohort.xlsx",
        tmp_path / "out" / LOCK_FILE,
        *(tmp_path / "out/ana" / n for n in PATIENT_FILES),
    }
    assert not any(b"TellTale" in content for content in files.values())
    result = json.loads(files[tmp_path / "out/ana/result.json"])
    assert (result["chart"]["11"]["state"], result["chart"]["11"]["grade"]) == ("decayed", 1)
    assert Path(result["source"]["folder"], result["photos"][0]["path"]) == folder / "a.jpg"


def test_nested_folders_and_a_roster(tmp_path, add_photo, screen, models):
    for name in ("hill/2a/10/a.jpg", "hill/2a/9/a.jpg"):
        add_photo(name)
    roster = tmp_path / "photos/roster.csv"
    roster.write_text("id,name,upper\n9,Zoë,mirror\n10,Bo,\n11,Cy,\n", encoding="utf-8")
    screening = screen(roster=roster, occlusal="direct")
    names = [(patient.id, patient.record.patient.name) for patient in screening.patients]
    assert names == [("hill/2a/9", "Zoë"), ("hill/2a/10", "Bo")]
    assert ("9", {"upper": "mirror", "lower": "direct"}) in models.examined
    assert problems(screening) == "11: No folder of photos fits roster.csv, row 4."


def test_a_rerun_changes_nothing_even_after_the_photos_move(tmp_path, add_photo, screen):
    os.utime(add_photo("a/ana/a.jpg"), (0, 0))
    screen("a")
    before = contents(tmp_path / "out")
    shutil.copytree(tmp_path / "photos/a", tmp_path / "photos/b", copy_function=shutil.copy)
    assert redone(screen("a")) == redone(screen("b")) == []
    assert contents(tmp_path / "out") == before


def test_whatever_changes_is_redone_and_no_earlier_file_is_lost(
    tmp_path, add_photo, screen, models
):
    add_photo("ana/a.jpg"), add_photo("bo/a.jpg")
    out, ever = tmp_path / "out", set()

    def rerun(**options):
        ever.update(contents(out).values())
        screening = screen(**options)
        assert ever <= {*contents(out).values()}
        return redone(screening)

    assert rerun() == ["ana", "bo"]
    add_photo("ana/a.jpg")
    assert rerun() == ["ana"]
    add_photo("bo/b.jpg")
    assert rerun() == ["bo"]
    (out / "ana/report.pdf").unlink()
    (out / "bo/result.json").write_bytes(b'{"cut off')
    assert rerun() == ["ana", "bo"]
    (out / "cohort.xlsx").write_bytes(b"with the nurse's notes")
    assert rerun() == []
    models.digest = "second"
    assert rerun() == ["ana", "bo"]
    assert rerun(occlusal="mirror") == ["ana", "bo"]


def test_results_of_a_newer_cuspid_are_refused(tmp_path, add_photo, screen):
    add_photo("ana/a.jpg")
    screen()
    (tmp_path / "out/ana/result.json").write_bytes(b'{"format_version": 99}')
    with pytest.raises(cuspid.CuspidError, match="newer Cuspid"):
        screen()


@pytest.mark.parametrize("step", range(8))
def test_a_run_stopped_at_any_move_loses_nothing(tmp_path, add_photo, screen, monkeypatch, step):
    add_photo("ana/a.jpg")
    screen()
    before = {*contents(tmp_path / "out").values()}
    add_photo("ana/b.jpg")
    moves = iter(range(100))

    def failing(move):
        def moved(*paths):
            if next(moves) >= step:
                raise KeyboardInterrupt
            return move(*paths)

        return moved

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Path, "rename", failing(Path.rename))
        patch.setattr(Path, "replace", failing(Path.replace))
        screen()
    (patient,) = screen().patients
    assert len(patient.record.photos) == 2
    assert "b.jpg" in patient.report.read_text(encoding="utf-8")
    assert before <= {*contents(tmp_path / "out").values()}


def test_a_full_disk_stops_the_run_and_changes_nothing(tmp_path, add_photo, screen, monkeypatch):
    add_photo("ana/a.jpg")
    screen()
    before = contents(tmp_path / "out")
    add_photo("ana/b.jpg")
    write = Path.write_bytes

    def write_until_full(path, content):
        write(path, content[:5])
        if path.suffix == ".pdf":
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", write_until_full)
    with pytest.raises(cuspid.CuspidError, match="is full"):
        screen()
    assert contents(tmp_path / "out") == before


@pytest.mark.usefixtures("screen")
def test_bad_patients_fail_alone_and_the_exit_status_says_so(tmp_path, add_photo, caplog):
    for name in ("blocked/a.jpg", "faulty/fault.jpg", "good/a.jpg"):
        add_photo(name)
    add_photo("empty/a.jpg").write_bytes(b"")
    for index in range(MAX_PHOTOS + 1):
        add_photo(f"roll/{index}.jpg", seed=1)
    (tmp_path / "out").mkdir()
    (tmp_path / "out/blocked").touch()
    run = CliRunner().invoke(app, ["screen", f"{tmp_path}/photos", "--out", f"{tmp_path}/out"])
    assert run.exit_code == 1
    assert "1 screened, 0 already done, 4 failed" in run.stdout
    assert "empty: Retake" in run.stdout
    for cause in ("blocked: Cannot write", "out of memory", "file is empty", "Split them"):
        assert cause in caplog.text


def test_nothing_is_skipped_in_silence(tmp_path, add_photo, screen):
    add_photo("stray.jpg"), add_photo("ana/a.jpg")
    add_photo("ana/cut.jpg").write_bytes(b"\xff\xd8\xff")
    for name in ("ana/clip.mov", "ana/._a.jpg", "ana/Thumbs.db"):
        (tmp_path / "photos" / name).touch()
    (tmp_path / "photos/bo").mkdir()
    screening = screen()
    assert (redone(screening), screening.failed) == (["ana", "photos"], [])
    told = problems(screening)
    assert "ana: Not photos: clip.mov." in told
    assert "ana: cut.jpg cannot be read" in told
    assert "bo: The folder holds no photos" in told
    assert "photos: The folder holds photos as well as folders" in told


def test_a_photo_under_two_patients_is_flagged_until_it_is_moved(add_photo, screen):
    add_photo("ana/a.jpg", seed=1), add_photo("bo/own.jpg"), add_photo("di/own.jpg")
    misfiled = add_photo("bo/b.jpg", seed=1)
    resaved = add_photo("cy/c.jpg", seed=1, quality=40)
    screening = screen()
    assert [problem.subject for problem in screening.problems] == ["ana", "bo", "cy"]
    assert "whose it is: a.jpg" in screening.patients[0].report.read_text(encoding="utf-8")
    misfiled.unlink(), resaved.unlink(), add_photo("cy/c.jpg")
    screening = screen()
    assert (screening.problems, screening.patients[0].record.warnings) == ([], [])


@linux_only
def test_awkward_names_each_get_a_folder_of_their_own(add_photo, screen):
    names = ["Anna", "anna", "cohort.xlsx", "earlier", "<img src=x>", "=1+1", "a#b%20\nc", "李明"]
    for name in (*names, os.fsdecode(b"caf\xe9")):
        add_photo(f"{name}/{name}.jpg")
    screening = screen()
    assert screening.problems == []
    assert {patient.record.patient.id for patient in screening.patients} > {*names}
    assert len({str(patient.folder).casefold() for patient in screening.patients}) == 9
    assert not any(b"<img src=x>" in patient.report.read_bytes() for patient in screening.patients)
    assert redone(screen()) == []


@linux_only
def test_link_loops_and_pipes_do_not_hang(add_photo, screen):
    folder = add_photo("ana/a.jpg").parent
    (folder / "up").symlink_to(folder.parent)
    (folder / "self.jpg").symlink_to("self.jpg")
    os.mkfifo(folder / "pipe.jpg")
    (patient,) = screen().patients
    assert [photo.status for photo in patient.record.photos] == ["ok", "unreadable", "unreadable"]


def test_results_inside_the_input_are_not_taken_for_patients(add_photo, screen):
    add_photo("ana/a.jpg")
    screen(out="photos/results")
    again = screen(out="photos/results")
    assert ([patient.id for patient in again.patients], again.problems) == (["ana"], [])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"out": "photos"}, "among the photos"),
        ({"out": "photos/ana"}, "among the photos"),
        ({"out": "photos/ana/a.jpg"}, "Cannot write to"),
        ({"folder": "nobody"}, "does not exist"),
        ({"folder": "ana/a.jpg"}, "is a file"),
        ({"folder": "empty"}, "holds no patient"),
        ({"occlusal": "miror"}, "Did you mean 'mirror'"),
        ({"roster": "nowhere.csv"}, "no file at"),
    ],
)
def test_bad_arguments_are_refused_before_any_work(tmp_path, add_photo, screen, options, message):
    add_photo("ana/a.jpg")
    (tmp_path / "photos/empty").mkdir()
    before = contents(tmp_path)
    with pytest.raises(cuspid.CuspidError, match=message):
        screen(**options)
    assert contents(tmp_path) == before


def test_a_second_run_into_one_folder_is_refused_until_the_first_ends(tmp_path, add_photo, screen):
    add_photo("ana/a.jpg")
    with claimed(tmp_path / "out"), pytest.raises(cuspid.CuspidError, match="Another Cuspid"):
        screen()
    assert [patient.id for patient in screen().patients] == ["ana"]
