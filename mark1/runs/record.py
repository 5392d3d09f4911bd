"""A run as data. A folder, a checkpoint, a pickle and the console all hold it in this one form."""

import hashlib
import io
import json
import threading
from collections.abc import Mapping
from typing import Any

import numpy as np
from pydantic import BaseModel, ConfigDict

from mark1.array import Array
from mark1.config import Config
from mark1.errors import InputError
from mark1.runs.history import Entry, Origin
from mark1.runs.migrations import upgrade
from mark1.runs.scoring import Breakdown

FORMAT = 3

_parsing = threading.Lock()
"""numpy reads a header with `ast`, which Python 3.11 cannot always do in two threads at once."""


class Record(BaseModel):
    """What run.json holds. With the arrays of what moves, it is the whole run."""

    model_config = ConfigDict(defer_build=True)

    seed: int
    labels: tuple[str, ...]
    figures: dict[str, Any]
    settings: Config
    intake: dict[str, Any]
    origin: Origin
    past: tuple[Entry, ...]
    review: Breakdown | None


def encode(record: Record, arrays: Mapping[str, Any]) -> tuple[bytes, bytes]:
    """The bytes of run.json and of state.npz."""
    file = io.BytesIO()
    np.savez(file, **arrays)
    state = file.getvalue()
    saved = {"format": FORMAT, **record.model_dump(), "state_sha256": hash_of(state)}
    # One line for each key keeps the file readable, and its long lists out of the way.
    lines = [f"{json.dumps(key)}: {json.dumps(value)}" for key, value in saved.items()]
    return ("{\n" + ",\n".join(lines) + "\n}\n").encode(), state


def decode(saved: dict[str, Any], state: bytes) -> tuple[Record, dict[str, Array]]:
    """From the parsed run.json and the bytes of state.npz, of this release or an earlier one."""
    if saved["format"] > FORMAT:
        raise InputError(
            f"The run has format {saved['format']}, and this mark1 reads up to {FORMAT}. "
            "Upgrade mark1."
        )
    if hash_of(state) != saved["state_sha256"]:
        raise ValueError("state.npz is not the file that was saved with run.json")
    arrays = read_arrays(state)
    upgrade(saved, arrays)
    return Record.model_validate(saved), arrays


def read_arrays(npz: bytes) -> dict[str, Array]:
    with _parsing, np.load(io.BytesIO(npz), allow_pickle=False) as file:
        return dict(file)


def hash_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
