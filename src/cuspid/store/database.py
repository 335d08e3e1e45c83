"""Opening SQLite so that a commit outlives a power cut and a deleted row leaves no trace."""

import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from cuspid.errors import CuspidError
from cuspid.store.errors import StorageFault
from cuspid.store.schema import APPLICATION_ID, MIGRATIONS


class Database:
    """Any number of readers at once, each seeing one moment, and one writer at a time."""

    def __init__(self, path: Path, migrations: Sequence[str] = MIGRATIONS) -> None:
        self.path = path
        self._writer_turn = threading.Lock()
        with _storage_faults():
            if not path.exists():
                path.touch(mode=0o600)  # SQLite gives its journal the same mode
            self._writer = self._connect()
            try:
                self._migrate(migrations)
            except BaseException:
                self._writer.close()
                raise

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        with _storage_faults(), closing(self._connect()) as db:
            db.execute("BEGIN")
            yield db

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """All or nothing, and on the disk when the block ends."""
        with self._writer_turn, _storage_faults(), self._writer as db:
            db.execute("BEGIN IMMEDIATE")
            yield db

    def empty_journal(self) -> None:
        """The journal still holds the old pages of deleted rows."""
        with self._writer_turn, _storage_faults():
            self._writer.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        with self._writer_turn:
            self._writer.close()

    def _connect(self) -> sqlite3.Connection:
        db = sqlite3.connect(self.path, isolation_level=None, check_same_thread=False)
        db.row_factory = sqlite3.Row
        return db

    def _migrate(self, migrations: Sequence[str]) -> None:
        db = self._writer
        (version,) = db.execute("PRAGMA user_version").fetchone()
        (owner,) = db.execute("PRAGMA application_id").fetchone()
        if owner != APPLICATION_ID and db.execute("SELECT 1 FROM sqlite_schema").fetchone():
            raise CuspidError(f"{self.path} is not Cuspid's database. Choose another data folder.")
        if version > len(migrations):
            raise CuspidError(
                f"{self.path} was written by a newer Cuspid (schema {version}; this one knows up "
                f"to {len(migrations)}). Upgrade Cuspid to open it."
            )
        db.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON;"
            "PRAGMA secure_delete = ON;"
        )
        for number, script in enumerate(migrations[version:], version + 1):
            with db:
                db.executescript(
                    f"BEGIN IMMEDIATE; {script}; PRAGMA application_id = {APPLICATION_ID};"
                    f"PRAGMA user_version = {number};"
                )
        # Only now, so that a migration can rebuild a table without its children being deleted.
        db.execute("PRAGMA foreign_keys = ON")


@contextmanager
def _storage_faults() -> Iterator[None]:
    try:
        yield
    except (sqlite3.IntegrityError, sqlite3.ProgrammingError):
        raise  # a mistake in the code, not a fault of the disk
    except sqlite3.DatabaseError as error:
        raise StorageFault(error) from error
