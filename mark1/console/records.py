"""What a workspace holds at one moment, as values that never change, and their bytes."""

import io
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any, NamedTuple

import numpy as np
from pydantic import BaseModel

from mark1.config import Config
from mark1.console.by_hand import HandCorrection
from mark1.console.chart import Chart
from mark1.console.examples import ExampleClass, Picture, key_of
from mark1.console.npz import read_npz
from mark1.runs.input_spec import InputSpec
from mark1.runs.origin import Origin
from mark1.runs.run import Run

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
    notes: Notes
    settings: Config
    input_spec: InputSpec
    seed: int
    origin: dict[str, Any]
    epochs: int
    accuracy: float | None


@dataclass(frozen=True)
class StoredMachine:
    key: str
    content: bytes = field(compare=False, repr=False)
    """An .npz of the run's state and the record."""
    taught: Taught = ()

    @classmethod
    def of(cls, run: Run, notes: Notes, taught: Taught, accuracy: float | None) -> "StoredMachine":
        record = MachineRecord(
            notes=notes,
            settings=run.config,
            input_spec=run.input_spec,
            seed=run.seed,
            origin=run.origin.as_saved(),
            epochs=run.state.epochs,
            accuracy=accuracy,
        )
        arrays: dict[str, Any] = run.state.snapshot()
        np.savez_compressed(
            file := io.BytesIO(), record=record.model_dump_json().encode(), **arrays
        )
        return cls(key_of(file.getvalue()), file.getvalue(), taught)

    @cached_property
    def record(self) -> MachineRecord:
        return self.read_record()

    def read_record(self) -> MachineRecord:
        """Unlike `record`, it is not kept: it takes three times the memory of `content`."""
        return MachineRecord.model_validate_json(read_npz(self.content, "record")["record"].item())

    @property
    def notes(self) -> Notes:
        return self.record.notes

    def run(self) -> Run:
        record = self.read_record()
        run = Run(record.settings, record.input_spec, record.seed)
        run.state.restore(read_npz(self.content))
        run.origin = Origin.from_saved(record.origin)
        return run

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
    machine = cache(lambda key, cards: StoredMachine(key, files[key], taught(cards)))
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
