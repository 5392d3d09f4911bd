"""Where a download keeps its cards: in a .zip, in train/ beside test/, or in a table."""

import re
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from mark1.cards.limits import MAX_PICTURES, check_bytes
from mark1.cards.pictures.folders import contents, walk
from mark1.cards.pictures.opening import is_picture
from mark1.errors import InputError
from mark1.text import some

TABLES = (".csv", ".tsv", ".tab", ".data", ".dat", ".arff", ".xlsx", ".xlsm", ".gz", ".npz")

_PART = re.compile(
    r"(.*[\W_])?((?P<train>train|training)|(?P<test>test|testing)|(?P<val>val|valid|validation))"
    r"([\W_]?(set|data|images))?",
    re.IGNORECASE,
)


class DeckParts(NamedTuple):
    """Each part is a table, or a folder with one folder of pictures per class."""

    cards: Path
    test: Path | None = None
    unused: tuple[Path, ...] = ()


def find_parts(root: Path) -> DeckParts:
    """The parts of a file or a folder."""
    if not root.is_dir():
        return DeckParts(root)
    folders, files = contents(root)
    filled = _with_pictures(folders)
    loose = any(map(is_picture, files))
    if len(filled) > 1 and (parts := _train_beside_test(root, filled)):
        return parts
    classes = [folder for folder in filled if not _PART.fullmatch(folder.name)]
    if len(classes) > 1 and not loose:
        return DeckParts(root)
    inner = filled or folders
    wrapped = find_parts(inner[0]) if len(inner) == 1 and not loose else None
    if wrapped and filled and _is_deck(wrapped):
        return wrapped
    if table := _table_among(root, files, beside_pictures=bool(filled or loose)):
        return DeckParts(table)
    if not classes and len(filled) > 1 and _named(filled, "train"):
        raise InputError(
            f"The pictures in {some(filled)} have no labels. Put them in one folder per class "
            "inside each, or name a table of file names and labels."
        )
    return wrapped if wrapped and _is_deck(wrapped) else DeckParts(root)


@contextmanager
def unpacked(path: Path) -> Iterator[Path]:
    """A temporary folder with what a .zip holds. `zipfile` keeps every member inside it."""
    with tempfile.TemporaryDirectory(prefix="mark1-") as folder:
        try:
            with zipfile.ZipFile(path) as archive:
                _check_members(path, archive.infolist(), shutil.disk_usage(folder).free)
                for member in archive.infolist():
                    member.filename = _member_name(member)
                    archive.extract(member, folder)
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError) as error:
            raise InputError(
                f"{path} cannot be unpacked ({error}). Unpack it yourself, and name the folder."
            ) from error
        yield Path(folder)


def _check_members(path: Path, members: list[zipfile.ZipInfo], room: int) -> None:
    # A Mac adds a hidden file for each real one.
    if len(members) > 2 * MAX_PICTURES:
        raise InputError(
            f"{path} has more than the limit of {2 * MAX_PICTURES:,} files. Use fewer."
        )
    if any(member.flag_bits & 1 for member in members):
        raise InputError(f"{path} needs a password. Unpack it yourself, and name the folder.")
    size = sum(member.file_size for member in members)
    check_bytes(path, size)
    if size > room:
        raise InputError(f"{path} needs {size // 10**6:,} MB to unpack. Make room on the disk.")


def _member_name(member: zipfile.ZipInfo) -> str:
    """Windows may write backslashes, and a Mac writes UTF-8 without saying so."""
    name = member.filename.replace("\\", "/")
    try:
        return name if member.flag_bits & 0x800 else name.encode("cp437").decode()
    except UnicodeError:
        return name


def _train_beside_test(root: Path, folders: list[Path]) -> DeckParts | None:
    decks = list(filter(_has_classes, folders))
    train = _named(decks, "train")
    tests = _named(decks, "test") + _named(decks, "val")
    if len(train) == 1 and _named(folders, "test") + _named(folders, "val"):
        unused = tuple(folder for folder in folders if folder not in train + tests[:1])
        test = find_parts(tests[0]).cards if tests else None
        return DeckParts(find_parts(train[0]).cards, test, unused)
    parts = train + tests
    if len(parts) > 1:
        raise InputError(f"{root} holds whole decks, not classes. Name one, such as {parts[0]}.")
    return None


def _named(folders: list[Path], part: str) -> list[Path]:
    matches = {folder: _PART.fullmatch(folder.name) for folder in folders}
    return [folder for folder, match in matches.items() if match and match[part]]


def _with_pictures(folders: list[Path]) -> list[Path]:
    return [folder for folder in folders if any(map(is_picture, walk(folder)))]


def _has_classes(folder: Path) -> bool:
    """Whether a folder keeps its pictures in folders, and so is not itself a class."""
    return not any(map(is_picture, contents(folder)[1]))


def _is_deck(parts: DeckParts) -> bool:
    """Whether what a lone folder holds is a whole deck, as unzipping leaves, and not one class."""
    if parts.test or parts.cards.is_file():
        return True
    return _has_classes(parts.cards) and len(_with_pictures(contents(parts.cards)[0])) > 1


def _table_among(root: Path, files: list[str], beside_pictures: bool) -> Path | None:
    """A .txt file is taken only where there is nothing else."""
    files = [f for f in files if Path(f).stem.lower() not in ("readme", "license", "licence")]
    tables = [Path(file) for file in files if file.lower().endswith((*TABLES, "-data"))]
    if not tables and not beside_pictures:
        tables = [Path(file) for file in files if file.lower().endswith(".txt")]
    if len(tables) > 1:
        raise InputError(
            f"{root} holds several tables: {some([table.name for table in tables])}. "
            "Name one of them. If they are in a .zip, unpack it first."
        )
    return tables[0] if tables else None
