"""Opening SQLite so that a commit outlives a power cut and a deleted row leaves no trace."""

import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from cuspid.errors import CuspidError
from cuspid.store.errors import StorageFault
from cuspid.store.schema import APPLICATION_ID, MIGRATIONS

_OLDEST_SQLITE = (3, 37)  # for STRICT tables


class Database:
    """Any number of readers at once, each seeing one moment, and one writer at a time."""

    def __init__(self, path: Path, migrations: Sequence[str] = MIGRATIONS) -> None:
        if sqlite3.sqlite_version_info < _OLDEST_SQLITE:
            raise CuspidError(
                f"The web app needs SQLite {'.'.join(map(str, _OLDEST_SQLITE))} or later, and this "
                f"Python has {sqlite3.sqlite_version}. Install Cuspid with a newer build of Python."
            )
        self.path = path
        self._writer_turn = threading.Lock()
        self._journal_has_deleted_rows = False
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
        try:
            with _storage_faults(), closing(self._connect()) as db:
                db.execute("BEGIN")
                yield db
        finally:
            if self._journal_has_deleted_rows:
                self.empty_journal()

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """All or nothing, and on the disk when the block ends."""
        with self._writer_turn, _storage_faults(), self._writer as db:
            db.execute("BEGIN IMMEDIATE")
            yield db

    def empty_journal(self) -> None:
        """Erase the old pages of deleted rows: now, or as the last reader of them ends."""
        self._journal_has_deleted_rows = True
        with self._writer_turn, _storage_faults(), closing(self._connect(wait=0)) as db:
            db.execute("PRAGMA fullfsync = ON")
            # When a reader is in the way, SQLite says so in this column, and raises nothing.
            blocked = db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()["busy"]
            self._journal_has_deleted_rows = bool(blocked)

    def close(self) -> None:
        with self._writer_turn:
            self._writer.close()

    def _connect(self, wait: float = 5) -> sqlite3.Connection:
        db = sqlite3.connect(self.path, timeout=wait, isolation_level=None, check_same_thread=False)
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
