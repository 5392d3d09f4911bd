"""Finding the picture files in a folder, and reading many at once."""

import os
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath

from mark1.cards.ink import Ink
from mark1.cards.limits import check_size
from mark1.cards.pictures.opening import is_picture, read_inks
from mark1.errors import InputError

_SYSTEM = frozenset({"__MACOSX", "@eaDir", "$RECYCLE.BIN", "System Volume Information"})
_FAULTS_NAMED = 10
_NAMES_TRIED = 5
_DEPTH_SEARCHED = 3


def contents(folder: Path) -> tuple[list[Path], list[str]]:
    """The folders and files that people put there, in the same order on every system."""
    with os.scandir(folder) as found:
        entries = sorted(
            (entry for entry in found if entry.name[0] != "." and entry.name not in _SYSTEM),
            key=lambda entry: plain_name(entry.name),
        )
    return (
        [folder / entry.name for entry in entries if entry.is_dir()],
        [entry.path for entry in entries if not entry.is_dir()],
    )


def walk(folder: Path, above: frozenset[Path] = frozenset()) -> Iterator[str]:
    """Every file below a folder. Links are followed, but not round in circles."""
    if (real := folder.resolve()) not in above:
        folders, files = contents(folder)
        yield from files
        for inner in folders:
            yield from walk(inner, above | {real})


def plain_name(name: str) -> str:
    """A name as it is typed: macOS stores "é" as two characters, and old disks as no UTF-8."""
    return unicodedata.normalize("NFC", name.encode(errors="backslashreplace").decode())


def find_pictures(names: Sequence[str], folder: Path) -> dict[str, list[str]] | None:
    """The files that each name could mean, or None if these are not the names of pictures.

    A name is a path from `folder`, or else the name of a file a few folders below it.
    """
    if not names or not all(map(_names_a_picture, names[:_NAMES_TRIED])):
        return None
    paths = {name: folder / name.replace("\\", "/") for name in names}
    found = {name: [str(path)] for name, path in paths.items() if path.is_file()}
    if len(found) < len(paths):
        below = defaultdict(list)
        for depth in range(_DEPTH_SEARCHED + 1):
            for file in sorted(folder.glob("[!.]*/" * depth + "*.*")):
                below[plain_name(file.name)].append(str(file))
        for name in paths.keys() - found.keys():
            ending = PurePosixPath(name.replace("\\", "/"))
            files = below[ending.name]
            if files := [file for file in files if Path(file).match(str(ending))] or files:
                found[name] = files
    return found


def read_pictures(files: Sequence[str]) -> tuple[Ink, ...]:
    """The ink of each file. Those that cannot be read are named together."""
    check_size("The deck", len(files))
    inks, faults = [], list[str]()
    for outcome in read_inks(files):
        if not isinstance(outcome, InputError):
            inks.append(outcome)
        elif len(faults) < _FAULTS_NAMED:
            faults.append(str(outcome))
        else:
            faults.append("There are more like these.")
            break
    if faults:
        raise InputError("\n".join(faults))
    return tuple(inks)


def _names_a_picture(name: str) -> bool:
    # With only the ending to go by, `is_picture` opens no file that a cell happens to name.
    ending = PurePosixPath(name).suffix
    return ending[1:].isalnum() and len(ending) < 6 and is_picture(f"*{ending}")
