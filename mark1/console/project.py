"""A project: a name, and an undo list of snapshots, in a folder of its own."""

import json
import time
from functools import cache
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel

from mark1.console.examples import ExampleClass, Examples, Picture
from mark1.console.snapshot import Snapshot, Summary
from mark1.console.store import Store
from mark1.errors import InputError

LONGEST_PROJECT_NAME = 60


class Step(NamedTuple):
    action: str
    """What led to it, in words that can follow “Undo”."""
    snapshot: Snapshot


class ProjectIndex(BaseModel):
    name: str
    named: bool
    """Whether a person gave it that name."""
    changed_at: float
    summary: Summary
    deleted: bool = False
    steps: list[tuple[str, str, str]] = []
    """The action of each, and the keys of its machine and of its examples."""
    place: int = 0


class Project:
    """Its steps are in memory only while it is open, or has changes to write."""

    def __init__(self, folder: Path, index: ProjectIndex, first: Snapshot | None = None) -> None:
        self.id, self.index, self._store = folder.name, index, Store(folder)
        self._steps = [Step("", first)] if first else []
        self.unwritten = first is not None
        self.spell: object = None
        """What the last step was a part of, if more may join it."""
        self.steps_made = 0
        self.lost: set[str] = set()
        """The keys of files that were found missing or damaged."""

    @property
    def name(self) -> str:
        return self.index.name

    @property
    def untouched(self) -> bool:
        return not self.index.named and len(self._steps or self.index.steps) == 1

    @property
    def steps(self) -> list[Step]:
        if not self._steps:
            self._read_steps()
        return self._steps

    @property
    def present(self) -> Snapshot:
        return self.steps[self.index.place].snapshot

    @property
    def to_undo(self) -> str | None:
        return self.steps[self.index.place].action if self.index.place else None

    @property
    def to_redo(self) -> str | None:
        later = self.steps[self.index.place + 1 :]
        return later[0].action if later else None

    def record(self, step: Step, summary: Summary, spell: object, most_steps: int) -> None:
        """What was undone is dropped. More of the same `spell` makes no new step."""
        steps = self.steps[: self.index.place + 1]
        if spell is not None and spell == self.spell:
            steps.pop()
        else:
            self.steps_made += 1
        self._steps = [*steps, step][-most_steps:]
        self.go_to(len(self._steps) - 1, summary)
        self.spell = spell

    def go_to(self, place: int, summary: Summary) -> None:
        self.amend(place=place, summary=summary, changed_at=time.time())
        self.spell = None

    def amend(self, **news: object) -> None:
        self._steps = self.steps  # They are written with the index.
        self.index, self.unwritten = self.index.model_copy(update=news), True

    def write(self, elsewhere: Path | None = None) -> None:
        snapshots = [step.snapshot for step in self.steps]
        files = {snapshot.key: snapshot.machine for snapshot in snapshots}
        for examples in {
            snapshot.examples.key: snapshot.examples for snapshot in snapshots
        }.values():
            files[examples.key] = examples.listing
            files |= {picture.key: picture.content for picture in examples.pictures}
        self.index.steps = [(action, each.key, each.examples.key) for action, each in self.steps]
        store = Store(elsewhere) if elsewhere else self._store
        store.write(self.index.model_dump_json().encode(), files)
        self.unwritten = False

    def leave_memory(self) -> None:
        self._steps, self.spell = [], None

    def _read_steps(self) -> None:
        """A damaged picture is left out, and so is a step whose machine is damaged."""

        @cache
        def read(key: str) -> bytes | None:
            content = self._store.read(key)
            if content is None:
                self.lost.add(key)
            return content

        @cache
        def picture(key: str) -> Picture:
            return Picture(key, read(key) or b"")

        @cache
        def examples(listing: bytes) -> Examples:
            classes = []
            for class_id, name, keys in json.loads(listing):
                pictures = tuple(picture(key) for key in keys if read(key))
                classes.append(ExampleClass(name, pictures, class_id))
            return Examples(tuple(classes))

        steps: list[Step] = []
        place = 0
        for number, (action, machine_key, examples_key) in enumerate(self.index.steps):
            machine, listing = read(machine_key), read(examples_key)
            if machine and listing:
                if number <= self.index.place:
                    place = len(steps)
                steps.append(Step(action, Snapshot(machine_key, machine, examples(listing))))
        if not steps:
            raise InputError(f"The project “{self.name}” is damaged, and cannot be opened.")
        self._steps, self.index.place = steps, place
