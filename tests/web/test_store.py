import errno
import os
import sqlite3
from contextlib import closing

import pytest
from drawn_clinic import add_photo, correct, photo_bytes, photographed

from cuspid.api.clinic import Clinic
from cuspid.dental.terms import VIEWS
from cuspid.errors import CuspidError
from cuspid.screening.views import decide_view
from cuspid.store.database import Database
from cuspid.store.edits import MarkTooth
from cuspid.store.errors import NotFound, StorageFault
from cuspid.store.patients import Details
from cuspid.store.schema import MIGRATIONS
from cuspid.store.store import DATABASE_NAME, Store
from cuspid.store.vault import Vault


def files_in(folder):
    return [path for path in folder.rglob("*") if path.is_file()]


def version_of(path):
    with closing(sqlite3.connect(path)) as db:
        return db.execute("PRAGMA user_version").fetchone()[0]


@pytest.fixture
def used(models, tmp_path):
    """A closed data folder, and its one visit as it stood."""
    with Clinic(tmp_path) as clinic:
        view = correct(clinic, photographed(clinic, views=["front"]), MarkTooth(tooth=11, mark=2))
    return tmp_path / DATABASE_NAME, view


def test_a_migration_keeps_the_data_and_runs_once(used):
    path, _ = used
    newer = (*MIGRATIONS, "ALTER TABLE patients ADD COLUMN phone TEXT")
    for _ in range(2):
        with closing(Database(path, newer)) as database, database.reading() as db:
            assert tuple(db.execute("SELECT name, phone FROM patients").fetchone()) == ("Ada", None)
    assert version_of(path) == len(newer)


def test_a_migration_that_fails_half_way_changes_nothing(used):
    path, view = used
    with pytest.raises(StorageFault):
        Database(path, (*MIGRATIONS, "DROP TABLE corrections; SELECT * FROM nowhere"))
    assert version_of(path) == len(MIGRATIONS)
    with Clinic(path.parent) as clinic:
        assert clinic.visit(view.visit.id) == view


def test_charts_that_a_migration_emptied_are_made_again(used):
    path, view = used
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("DELETE FROM charts")
    with Clinic(path.parent) as clinic:
        assert clinic.visit(view.visit.id).chart == view.chart


def test_a_database_from_a_newer_version_is_refused_untouched(used):
    path, _ = used
    Database(path, (*MIGRATIONS, "CREATE TABLE later (x)")).close()
    before = path.read_bytes()
    with pytest.raises(CuspidError, match="newer Cuspid"):
        Store(path.parent)
    assert path.read_bytes() == before


def test_another_program_s_database_and_a_damaged_one_are_refused(tmp_path):
    with closing(sqlite3.connect(tmp_path / DATABASE_NAME)) as db:
        db.execute("CREATE TABLE theirs (x)")
    with pytest.raises(CuspidError, match="not Cuspid's"):
        Store(tmp_path)
    (tmp_path / DATABASE_NAME).write_bytes(b"noise" * 1000)
    with pytest.raises(CuspidError, match="backup"):
        Store(tmp_path)


def test_a_data_folder_is_refused_if_it_is_a_file_in_use_or_someone_else_s(clinic, tmp_path):
    (tmp_path / "file").touch()
    theirs = tmp_path / "theirs" / "incoming" / "letter.txt"
    theirs.parent.mkdir(parents=True)
    theirs.touch()
    with pytest.raises(CuspidError, match="cannot be used"):
        Store(tmp_path / "file")
    with pytest.raises(CuspidError, match="Another Cuspid"):
        Store(clinic.store.root)
    with pytest.raises(CuspidError, match="choose an empty"):
        Store(tmp_path / "theirs")
    assert theirs.exists()


@pytest.mark.skipif(os.name != "posix", reason="Windows has no such modes")
def test_everything_stored_is_private_to_the_user(clinic):
    photographed(clinic, views=["front"])
    clinic.picture(1, "small")
    paths = [clinic.store.root, *clinic.store.root.rglob("*")]
    assert {"original", f"{DATABASE_NAME}-wal"} <= {path.name for path in paths}
    assert [path for path in paths if path.stat().st_mode & 0o077] == []


def test_the_original_is_kept_byte_for_byte_and_sending_it_twice_is_harmless(clinic):
    visit, content = photographed(clinic, views=[]), photo_bytes("front")
    first, second = (add_photo(clinic, visit, "front", content=content) for _ in range(2))
    assert (first.repeated, second.repeated, second.photo) == (False, True, first.photo)
    assert [path.read_bytes() for path in files_in(clinic.store.root / "photos")] == [content]


def test_a_photo_filed_under_two_patients_is_flagged_on_both_until_one_goes(clinic):
    content = photo_bytes("front")
    both = [photographed(clinic, name, views=[]) for name in ("Ada", "Ben")]
    arrivals = [add_photo(clinic, visit, "front", content=content) for visit in both]
    assert all(clinic.visit(visit).chart.record.warnings for visit in both)
    clinic.delete_photo(arrivals[0].photo)
    assert not clinic.visit(both[1]).chart.record.warnings
    assert clinic.picture(arrivals[1].photo, "small")


def test_deleting_a_patient_leaves_no_trace_on_the_disk_and_spares_the_others(clinic):
    kept = photographed(clinic, "Ada", views=["front"])
    before = files_in(clinic.store.root / "photos")
    visit = photographed(clinic, "Zebedee Quill", views=["front", "upper"])
    view = correct(clinic, visit, MarkTooth(tooth=11, mark=1), author="Dr Xanthe")
    clinic.picture(view.photos[0].id, "screen")

    clinic.delete_patient(view.visit.patient.id)

    assert files_in(clinic.store.root / "photos") == before
    everything = b"".join(path.read_bytes() for path in clinic.store.root.glob("*.sqlite*")).lower()
    assert b"ada" in everything and b"zebedee" not in everything and b"xanthe" not in everything
    assert clinic.visit(kept).summary.photos == 1
    with pytest.raises(NotFound):
        clinic.visit(visit)


def test_a_patient_deleted_while_the_sheet_is_made_is_erased_when_it_is_done(clinic):
    clinic.correct(photographed(clinic, "Ada", views=[]), MarkTooth(tooth=11, mark=1), 1, "Dr Rao")
    visit = photographed(clinic, "Zebedee Quill", views=["front"])
    sheet = clinic.records()
    next(sheet)
    clinic.delete_patient(clinic.visit(visit).visit.patient.id)
    assert [record.patient.name for record in sheet] == ["Zebedee Quill"]
    everything = b"".join(path.read_bytes() for path in clinic.store.root.glob("*.sqlite*")).lower()
    assert b"ada" in everything and b"zebedee" not in everything


def test_an_old_sqlite_is_named_as_the_cause(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    with pytest.raises(CuspidError, match=r"needs SQLite 3\.37"):
        Store(tmp_path)


def test_a_deletion_or_an_upload_that_was_cut_short_is_tidied_at_the_next_start(used, monkeypatch):
    path, view = used
    with Clinic(path.parent) as clinic, monkeypatch.context() as patch:
        patch.setattr(Vault, "settle", lambda *_: (_ for _ in ()).throw(KeyboardInterrupt))
        with pytest.raises(KeyboardInterrupt):
            clinic.delete_patient(view.visit.patient.id)
    (path.parent / "incoming" / "half").write_bytes(b"\xff\xd8")
    assert files_in(path.parent / "photos")
    Store(path.parent).close()
    assert files_in(path.parent / "photos") == files_in(path.parent / "incoming") == []


def test_a_full_database_refuses_the_change_and_goes_on_when_there_is_room(clinic):
    visit = photographed(clinic, views=["front"])
    before = clinic.visit(visit)

    def allow(pages):
        with clinic.store.database.writing() as db:
            db.execute(f"PRAGMA max_page_count = {pages}")

    allow(1)
    with pytest.raises(StorageFault, match="full"):
        add_photo(clinic, visit, "upper")
    assert clinic.visit(visit) == before
    allow(10**6)
    assert add_photo(clinic, visit, "upper").view.summary.photos == 2


def test_photos_can_still_be_seen_on_a_full_disk(clinic, monkeypatch):
    photographed(clinic, views=["front"])

    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Vault, "keep_preview", full)
    assert clinic.picture(1, "small").startswith(b"\xff\xd8")


def test_a_photo_of_another_view_than_the_guide_asked_for_says_so(clinic, models, monkeypatch):
    def examine(path, loaded, occlusal, name):
        viewing = decide_view(dict.fromkeys(VIEWS, 0) | {"lower": 1}, name, occlusal)
        record = models.examine(path, loaded, occlusal, name)
        return record.model_copy(update={"notes": list(viewing.notes)})

    monkeypatch.setattr("cuspid.api.clinic.filing.examine", examine)
    visit = photographed(clinic, views=[])
    (record,) = add_photo(clinic, visit, "lower", slot="front_open").view.chart.record.photos
    assert record.path == "lower.jpg"
    assert record.notes[0].startswith("The guide asked for front, but")


def test_details_changed_by_someone_else_are_not_overwritten(clinic):
    patient = clinic.add_patient(Details(name="Ada")).visit.patient.id
    clinic.change_patient(patient, Details(name="Ada"), Details(name="Ada", reference="7"))
    with pytest.raises(CuspidError, match="just changed"):
        clinic.change_patient(patient, Details(name="Ada"), Details(name="Ada Obi"))
    assert clinic.patient(patient).patient.reference == "7"
