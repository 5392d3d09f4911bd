"""What a workspace holds at one moment, as values that never change, and their bytes."""

import io
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import NamedTuple
from zipfile import ZipFile

from pydantic import BaseModel

from mark1.config import Config
from mark1.console.by_hand import HandCorrection
from mark1.console.chart import Chart
from mark1.console.examples import ExampleClass, Picture, key_of
from mark1.console.formats import upgraded_machine, zipped_machine
from mark1.runs.record import decode, encode
from mark1.runs.run import Run, put_together, take_apart

Taught = tuple[tuple[Picture, int], ...]
"""Cards that people have put in a rendered deck, each with its class."""


class Listing(NamedTuple):
    """A file that names others by their keys."""

    key: str
    content: bytes

    @classmethod
    def of(cls, names: object) -> "Listing":
        content = json.dumps(names).encode()
        return cls(key_of(content), content)


class Notes(BaseModel):
    """What the console knows of a machine, beyond its run."""

    name: str
    cards: str | None
    """The deck that was chosen for it, if not its preset's."""
    class_ids: tuple[str, ...] = ()
    """The pupils' classes, if it works on those."""
    touched: bool = False
    """Whether anybody has trained, turned or named it. Only then is it worth keeping."""
    framed_for: str | None = None
    """A hash of the examples for which its framing was chosen."""
    chart: Chart = Chart()
    correction: HandCorrection | None = None


class MachineRecord(BaseModel):
    """What a list of machines needs to know of one."""

    notes: Notes
    settings: Config
    classes: int
    epochs: int
    accuracy: float | None


@dataclass(frozen=True)
class StoredMachine:
    key: str
    content: bytes = field(compare=False, repr=False)
    """A zip of the run's two files and the record."""
    taught: Taught = ()

    @classmethod
    def of(cls, run: Run, notes: Notes, taught: Taught, accuracy: float | None) -> "StoredMachine":
        record = MachineRecord(
            notes=notes,
            settings=run.config,
            classes=len(run.labels),
            epochs=run.state.epochs,
            accuracy=accuracy,
        )
        content = zipped_machine(record.model_dump_json(), *encode(*take_apart(run)))
        return cls(key_of(content), content, taught)

    @cached_property
    def record(self) -> MachineRecord:
        return self.read_record()

    def read_record(self) -> MachineRecord:
        """Unlike `record`, it is not kept: it takes three times the memory of `content`."""
        return MachineRecord.model_validate_json(self._read("record.json"))

    @property
    def notes(self) -> Notes:
        return self.record.notes

    def run(self) -> Run:
        return put_together(*decode(json.loads(self._read("run.json")), self._read("state.npz")))

    def _read(self, name: str) -> bytes:
        return ZipFile(io.BytesIO(self.content)).read(name)

    @cached_property
    def taught_listing(self) -> Listing:
        return Listing.of([[picture.key, label] for picture, label in self.taught])


@dataclass(frozen=True)
class Contents:
    classes: tuple[ExampleClass, ...]
    machines: tuple[StoredMachine, ...]
    """In the order of their last use, so the one on show is last."""

    @cached_property
    def listing(self) -> Listing:
        classes = [[c.id, c.name, [picture.key for picture in c.pictures]] for c in self.classes]
        machines = [[machine.key, machine.taught_listing.key] for machine in self.machines]
        return Listing.of({"classes": classes, "machines": machines})


def files_of(moments: Sequence[Contents]) -> dict[str, bytes]:
    """Each is named by a hash of itself, so what two moments share is kept once."""
    machines = {id(each): each for contents in moments for each in contents.machines}.values()
    taught = {machine.taught_listing: machine.taught for machine in machines}
    classes = {id(each): each for contents in moments for each in contents.classes}.values()
    parts: list[Listing | Picture | StoredMachine] = [
        *(contents.listing for contents in moments),
        *machines,
        *taught,
        *(picture for cards in taught.values() for picture, _ in cards),
        *(picture for each in classes for picture in each.pictures),
    ]
    return {part.key: part.content for part in parts}


def read_contents(keys: list[str], files: Mapping[str, bytes]) -> list[Contents]:
    """The `Contents` with these keys. What they share is read once."""
    picture = cache(lambda key: Picture(key, files[key]))
    taught = cache(lambda key: tuple((picture(p), label) for p, label in json.loads(files[key])))
    content = cache(lambda key: upgraded_machine(files[key]))
    machine = cache(lambda key, cards: StoredMachine(key, content(key), taught(cards)))
    return [
        Contents(
            tuple(
                ExampleClass(name, tuple(map(picture, pictures)), class_id)
                for class_id, name, pictures in listing["classes"]
            ),
            tuple(machine(*each) for each in listing["machines"]),
        )
        for listing in (json.loads(files[key]) for key in keys)
    ]
