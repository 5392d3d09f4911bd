"""A run on disk: `run.json` and `state.npz`, which are the run beside its report."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from pydantic import ValidationError

from mark1.array import Array
from mark1.errors import InputError
from mark1.output_folders import new_folder, replace_file, unwritable, write_files
from mark1.runs.record import Record, decode, encode, hash_of

_STATE, _NEXT_STATE = "state.npz", "state-next.npz"


def create(
    path: Path, record: Record, arrays: Mapping[str, Array], extras: Mapping[str, bytes]
) -> None:
    """A new folder with the run and the `extras` in it."""
    text, state = encode(record, arrays)
    with new_folder(path) as draft:
        write_files(draft, {**extras, _STATE: state, "run.json": text})


def update(path: Path, record: Record, arrays: Mapping[str, Array]) -> None:
    """Bring a folder that `create` made up to date. At every moment it holds a whole run."""
    text, state = encode(record, arrays)
    try:
        replace_file(path / _NEXT_STATE, state)
        replace_file(path / "run.json", text)
        replace_file(path / _STATE, state)
        (path / _NEXT_STATE).unlink()
    except OSError as error:
        raise unwritable(path, error) from error


@contextmanager
def opened(path: Path) -> Iterator[tuple[Record, dict[str, Array]]]:
    """Yields the saved record and arrays. If they cannot be used, the run is called damaged."""
    if not (path / "run.json").is_file():
        lack = "has no run.json" if path.exists() else "does not exist"
        raise InputError(f"{path} is not a run: it {lack}. Name the folder that training wrote.")
    try:
        saved = json.loads((path / "run.json").read_bytes())
        state = (path / _STATE).read_bytes()
        if (path / _NEXT_STATE).exists() and hash_of(state) != saved["state_sha256"]:
            state = (path / _NEXT_STATE).read_bytes()  # an update was cut short
        yield decode(saved, state)
        return
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    except ValidationError as error:
        first = error.errors()[0]
        flaw = f"in run.json, {'.'.join(map(str, first['loc']))}: {first['msg']}"
    except OSError as error:
        flaw = f"{Path(error.filename).name}: {error.strerror}"
    except json.JSONDecodeError as error:
        flaw = f"run.json is not JSON: {error}"
    except (ValueError, KeyError, TypeError) as error:
        flaw = f"its files do not fit together: {error}"
    raise InputError(f"The run {path} is damaged ({flaw}). Use another copy, or train it again.")
