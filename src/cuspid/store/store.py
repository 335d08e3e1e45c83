"""A data folder, held by one process at a time."""

import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

from cuspid.errors import CuspidError
from cuspid.files import claimed
from cuspid.store import derived, visits
from cuspid.store.database import Database
from cuspid.store.errors import StorageFault
from cuspid.store.vault import Vault

DATABASE_NAME = "cuspid.sqlite"


class Store:
    def __init__(self, root: Path) -> None:
        self.root = root
        with ExitStack() as opened:
            try:
                _make_private(root)
                opened.enter_context(claimed(root, 0o600))
                self.database = Database(root / DATABASE_NAME)
                opened.callback(self.database.close)
                self.vault = Vault(root)
                self._settle()
                self.database.empty_journal()  # a kill may have come before it
                with self.database.writing() as db:
                    derived.make_missing(db)
            except OSError as error:
                raise StorageFault(f"{error.strerror} ({error.filename})") from error
            self.close = opened.pop_all().close

    @contextmanager
    def moving_files(self) -> Iterator[sqlite3.Connection]:
        """A transaction that adds or deletes photos: their files follow whichever way it ends.

        After a kill, that is seen to at the next start.
        """
        try:
            with self.database.writing() as db:
                yield db
        finally:
            self._settle()

    def _settle(self) -> None:
        with self.database.writing() as db:
            erased = self.vault.settle(partial(visits.is_held, db))
        if erased:
            self.database.empty_journal()


def _make_private(root: Path) -> None:
    root.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not any(root.iterdir()):  # a folder that holds other things is not ours to lock
        root.chmod(0o700)
    elif (root / "incoming").exists() and not (root / DATABASE_NAME).exists():
        raise CuspidError(
            f"{root} has a folder `incoming` but no {DATABASE_NAME}. Put the database back, or "
            "choose an empty data folder."
        )
