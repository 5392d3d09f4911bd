"""A workspace's folder. Its files are rows of one SQLite database, so all change or none."""

import itertools
import logging
import sqlite3
from collections.abc import Mapping
from pathlib import Path

from mark1.errors import InputError

DATABASE = "workspace.sqlite"
_FORMAT = 2


class AutosaveError(InputError):
    """Its message names the folder."""


class InUse(AutosaveError):
    pass


class Store:
    """While it is open, no other console can use the folder. A kill frees it.

    Only one thread at a time may use it.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._database: sqlite3.Connection | None = None
        self._written: dict[str, bytes] = {}

    def read(self) -> dict[str, bytes]:
        try:
            self._open()
        except (OSError, sqlite3.Error) as error:
            raise self._failure("read", error) from error
        return self._written

    def write(self, files: Mapping[str, bytes]) -> None:
        """Afterwards the folder holds just these files. After a failure, it is as it was."""
        try:
            if not (self.folder / DATABASE).exists():  # Somebody has tidied it away.
                self.close()
            with self._open() as database:
                old = self._written
                new = [(name, data) for name, data in files.items() if data != old.get(name)]
                database.executemany("REPLACE INTO files VALUES (?, ?)", new)
                gone = [(name,) for name in old if name not in files]
                database.executemany("DELETE FROM files WHERE name = ?", gone)
        except (OSError, sqlite3.Error) as error:
            raise self._failure("write to", error) from error
        self._written = dict(files)

    def close(self) -> None:
        if self._database:
            self._database.close()
        self._database = None

    def _open(self) -> sqlite3.Connection:
        if self._database:
            return self._database
        self.folder.mkdir(parents=True, exist_ok=True)
        database = sqlite3.connect(self.folder / DATABASE, timeout=0, check_same_thread=False)
        try:
            if database.execute("PRAGMA user_version").fetchone()[0] > _FORMAT:
                raise sqlite3.DatabaseError("a newer mark1 wrote it")
            # A deleted picture must be left neither in a free page nor in the journal.
            database.executescript(f"""
                PRAGMA locking_mode = EXCLUSIVE;
                PRAGMA auto_vacuum = FULL;
                PRAGMA secure_delete = ON;
                PRAGMA journal_mode = TRUNCATE;
                PRAGMA cache_size = 16;
                BEGIN EXCLUSIVE;
                CREATE TABLE IF NOT EXISTS files (name TEXT PRIMARY KEY, content BLOB NOT NULL);
                PRAGMA user_version = {_FORMAT};
                COMMIT;
            """)
            self._written = dict(database.execute("SELECT name, content FROM files"))
        except sqlite3.Error:
            database.close()
            raise
        self._database = database
        return database

    def _failure(self, doing: str, error: Exception) -> InputError:
        if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY:
            return InUse(f"Another console is using {self.folder}.")
        return AutosaveError(f"Cannot {doing} {self.folder}: {getattr(error, 'strerror', error)}.")


def free_store(runs: Path) -> Store:
    """`runs/console` or, if that cannot be had, the first of `console-2`, … that can."""
    for number in itertools.count(1):
        folder = runs / ("console" if number == 1 else f"console-{number}")
        existed = (folder / DATABASE).is_file()
        links = folder.is_symlink() or (folder / DATABASE).is_symlink()
        if links or (not existed and (folder.is_file() or any(folder.glob("*")))):
            continue
        try:
            (store := Store(folder)).read()
        except InputError as error:
            if not (existed or isinstance(error, InUse)):
                raise InputError(f"{error} Start the console in another folder.") from error
            logging.getLogger("mark1").warning(f"{error} It is left as it is.")
        else:
            break
    return store
