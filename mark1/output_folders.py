"""Output folders and files that appear whole or not at all. A new folder replaces nothing."""

import itertools
import logging
import os
import shutil
import time
import uuid
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from mark1.errors import InputError

_DRAFT = ".draft-"
_ABANDONED_S = 3600
"""A draft that nobody has written to for so long was left by a kill."""
_PAUSES_S = (0.01, 0.05, 0.2, 0.5, 1, 1, 2)


def unused_path(near: Path) -> Path:
    """`near` itself, or else the first of `near-2`, `near-3` and so on that does not exist."""
    numbered = (near.with_name(f"{near.name}-{number}") for number in itertools.count(2))
    return next(path for path in itertools.chain([near], numbered) if not os.path.lexists(path))


def dated_path(parent: str, prefix: str = "") -> Path:
    return unused_path(Path(parent, prefix + time.strftime("%Y-%m-%d-%H%M%S")))


def check_writable(path: Path) -> None:
    """Refuse now, before the work, a place where `new_folder` would fail."""
    _new_draft(path).rmdir()


@contextmanager
def new_folder(path: Path) -> Iterator[Path]:
    """Yields a draft folder to fill, which becomes `path` if all goes well.

    An empty folder may stand there already.
    """
    draft = _new_draft(path)
    try:
        yield draft
        if path.is_dir():
            path.rmdir()  # fails unless it is still empty
        try:
            _rename(draft, path)
        except PermissionError:
            shutil.copytree(draft, path)
    except OSError as error:
        raise unwritable(path, error) from error
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def write_files(folder: Path, files: Mapping[str, bytes]) -> None:
    """Write these files, named from `folder`, so that they outlast a power cut."""
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        with (folder / name).open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())


def replace_file(path: Path, content: bytes) -> None:
    """Whenever it is cut short, `path` holds all of the old content or all of the new."""
    draft = path.with_name(_DRAFT + uuid.uuid4().hex)
    try:
        write_files(path.parent, {draft.name: content})
        _rename(draft, path)
    finally:
        draft.unlink(missing_ok=True)


def add_files(folder: Path, make: Callable[[], Iterable[tuple[str, bytes]]]) -> bool:
    """Add as many as can be of the files that `make` gives, and name the rest. Says if all were.

    They are extras, such as a report: no failure here may cost the work that is in the folder.
    """
    missing: dict[str, object] = {}
    try:
        for name, content in make():
            try:
                replace_file(folder / name, content)
            except OSError as error:
                missing[name] = error.strerror
    except Exception as error:
        missing["the report"] = repr(error)
    if missing:
        reason = next(iter(missing.values()))
        logging.getLogger("mark1").warning(
            f"{folder} is saved, but without {', '.join(missing)}: {reason}."
        )
    return not missing


def unwritable(path: Path, error: OSError) -> InputError:
    return InputError(f"Cannot write to {path}: {error.strerror or error}. Choose another place.")


def _rename(draft: Path, path: Path) -> None:
    """On Windows a virus scanner holds new files for a moment, and they cannot be moved."""
    for pause_s in _PAUSES_S:
        with suppress(PermissionError):
            draft.replace(path)
            return
        time.sleep(pause_s)
    draft.replace(path)


def _new_draft(path: Path) -> Path:
    try:
        empty = path.is_dir() and not path.is_symlink() and not any(path.iterdir())
        if os.path.lexists(path) and (not empty or path.samefile(".")):
            raise InputError(f"{path} exists already, and is never replaced. Choose a new name.")
        draft = path.parent / (_DRAFT + uuid.uuid4().hex)
        draft.mkdir(parents=True)
    except OSError as error:
        raise unwritable(path, error) from error
    _clear_abandoned_drafts(path.parent)
    return draft


def _clear_abandoned_drafts(parent: Path) -> None:
    for draft in parent.glob(_DRAFT + "[0-9a-f]" * 32):
        with suppress(OSError):
            written = max(each.lstat().st_mtime for each in (draft, *draft.rglob("*")))
            if time.time() - written > _ABANDONED_S:
                remove = shutil.rmtree if draft.is_dir() else os.unlink
                remove(draft)
