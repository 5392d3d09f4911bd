"""A folder of projects, and the lock by which one console at a time uses it."""

import itertools
import logging
import shutil
import sqlite3
import time
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from pydantic import BaseModel

from mark1.console.project import Project, ProjectIndex
from mark1.console.snapshot import Snapshot, Summary
from mark1.console.store import AutosaveError, Store
from mark1.errors import InputError

PROJECTS = "projects"
CLASS_FOLDER = "class"
"""All that pupils have made on their own devices."""
OLD_DATABASE = "workspace.sqlite"
"""Of format 1."""
_FORMAT = 2
_LOCK = "lock"


class InUse(InputError):
    pass


class WorkspaceIndex(BaseModel):
    format: int = _FORMAT
    open: str | None = None
    """The id of the project that was open last."""
    pace: str = "1000"
    given: str = ""
    """The settings on the last command line."""


class Workspace:
    def __init__(self, folder: Path) -> None:
        self.folder, self._store = folder, Store(folder)
        self._written = self._store.read()
        self.index = WorkspaceIndex.model_validate_json(self._written or b"{}")
        if self.index.format > _FORMAT:
            raise InputError(f"A newer mark1 wrote {folder}. Upgrade mark1.")
        self.projects: dict[str, Project] = {}
        for place in folder.glob(f"{PROJECTS}/*/"):
            index = Store(place).read()
            if index:
                self.projects[place.name] = Project(place, ProjectIndex.model_validate_json(index))
            elif any(place.glob("*.damaged")):
                logging.getLogger("mark1").warning("The project in %s is damaged.", place)

    def listed(self, deleted: bool = False) -> list[Project]:
        """The latest first."""
        projects = [each for each in self.projects.values() if each.index.deleted == deleted]
        return sorted(projects, key=lambda each: each.index.changed_at, reverse=True)

    def by_id(self, project_id: str) -> Project:
        if project_id not in self.projects:
            raise InputError("That project is not here any more. Choose one from the list.")
        return self.projects[project_id]

    def free_name(self, name: str) -> str:
        taken = {project.name for project in self.listed()}
        names = itertools.chain([name], (f"{name} ({number})" for number in itertools.count(2)))
        return next(name for name in names if name not in taken)

    def add(self, name: str, named: bool, snapshot: Snapshot, summary: Summary) -> Project:
        name = self.free_name(name)
        index = ProjectIndex(name=name, named=named, changed_at=time.time(), summary=summary)
        project = Project(self.folder / PROJECTS / uuid.uuid4().hex[:12], index, snapshot)
        self.projects[project.id] = project
        return project

    def write(self) -> None:
        """Whatever has changed. A project that cannot be written stays in memory."""
        for project in self.projects.values():
            if project.unwritten:
                project.write()
            if project.id != self.index.open:
                project.leave_memory()
        index = self.index.model_dump_json().encode()
        if index != self._written:
            self._store.write(index, {})
            self._written = index

    def rescue(self, folder: Path) -> None:
        """Make a workspace there of the open project, and of any that could not be written."""
        for project in self.projects.values():
            if project.unwritten or project.id == self.index.open:
                project.write(folder / PROJECTS / project.id)
        Store(folder).write(self.index.model_dump_json().encode(), {})

    def erase(self, project: Project) -> None:
        del self.projects[project.id]
        shutil.rmtree(self.folder / PROJECTS / project.id, ignore_errors=True)

    def erase_all(self) -> None:
        try:
            if (self.folder / PROJECTS).exists():
                shutil.rmtree(self.folder / PROJECTS)
            for file in self.folder.glob(f"{OLD_DATABASE}*"):
                file.unlink()
        except OSError as error:
            raise InputError(
                f"Cannot delete {error.filename}: {error.strerror}. Delete {self.folder} yourself."
            ) from error
        self.projects = {}


def is_workspace(folder: Path) -> bool:
    return any((folder / name).exists() for name in (_LOCK, PROJECTS, OLD_DATABASE))


@contextmanager
def locked(folder: Path) -> Iterator[Path]:
    """SQLite locks an empty file, in the same way on every system. A kill frees it."""
    with ExitStack() as stack:
        try:
            folder.mkdir(parents=True, exist_ok=True)
            lock = stack.enter_context(closing(sqlite3.connect(folder / _LOCK, timeout=0)))
            lock.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE;")
        except (OSError, sqlite3.Error) as error:
            if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY:
                raise InUse(f"Another console is using {folder}.") from error
            raise AutosaveError(
                f"Cannot write to {folder}: {getattr(error, 'strerror', error)}. "
                "Start the console in another folder."
            ) from error
        yield folder


def usual_folders(runs: Path) -> Iterator[Path]:
    """`runs/console`, `runs/console-2` and so on, but for those that hold something else."""
    for number in itertools.count(1):
        folder = runs / ("console" if number == 1 else f"console-{number}")
        empty = not (folder.is_file() or any(folder.glob("*")))
        if not folder.is_symlink() and (empty or is_workspace(folder)):
            yield folder
