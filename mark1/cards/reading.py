"""Reading a deck from a folder, a .zip, a table or a file of arrays, and saying what was read."""

import logging
import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import numpy as np

from mark1.array import Array
from mark1.cards.deck import Deck, DeckForm
from mark1.cards.layouts import TABLES, find_parts
from mark1.cards.names import unescaped
from mark1.cards.pictures.folders import read_folder
from mark1.cards.pictures.opening import is_picture
from mark1.cards.tables.arrays import read_array_rows, read_arrays
from mark1.cards.zips import ZIPS, unpacked
from mark1.errors import InputError
from mark1.text import counted, some

Location = str | os.PathLike[str]

_OTHER_WORKBOOKS = (".xls", ".ods", ".numbers")


def is_table(path: Location) -> bool:
    """Whether a file's name says that it is a table. A table may have any other name too."""
    endings = (*TABLES, *_OTHER_WORKBOOKS, ".txt")
    return Path(path).suffix.lower() in endings and not Path(path).is_dir()


def read_deck(
    path: Location, label: str | None = None, *, like: DeckForm | None = None, test: bool = False
) -> Deck:
    """Read a folder with one folder of pictures per class, a table, an .npz, or a .zip of one.

    `label` is the name of a table's column of labels, or its number, counted from 1.
    With `like`, a run's `input_spec`, a table gives the inputs that the run was trained on.
    Of train/ beside test/, the training cards are read, or with `test` the others.
    """
    with _opened(path) as source:
        parts = source.parts
        return source.deck(parts.test if test and parts.test else parts.cards, label, like)


def as_deck(cards: object, label: str | None, like: DeckForm | None, *, test: bool = False) -> Deck:
    """A deck as it is, or the one that `read_deck` finds at a path."""
    if not isinstance(cards, Deck | str | os.PathLike):
        raise InputError("Give the cards as a path or a deck. For arrays: Deck.from_arrays(X, y).")
    return cards if isinstance(cards, Deck) else read_deck(cards, label, like=like, test=test)


def read_decks(
    path: Location, label: str | None = None, *, like: DeckForm | None = None
) -> tuple[Deck, Deck | None]:
    """The cards to train on and, if the folder keeps some apart, the cards to test on."""
    with _opened(path) as source:
        parts = source.parts
        deck = source.deck(parts.cards, label, like)
        test = source.deck(parts.test, label, like or deck) if parts.test else None
        return deck, test


def read_rows(path: Location, like: DeckForm, label: str | None = None) -> Array:
    """The rows of a table or an .npz, for a run to classify. One that it cannot use is NaN."""
    with _opened(path) as source:
        file = source.parts.cards
        if _holds_arrays(file):
            rows, remarks = read_array_rows(file), list[str]()
        else:
            from mark1.cards.tables.decks import read_table_rows  # pandas is slow to import

            rows, remarks = read_table_rows(file, label, like)
        source.tell(file, counted(len(rows), "row"), remarks)
        return rows


class _Source:
    """A path as it was given, and what it holds. `shown` puts a .zip for its temporary folder."""

    def __init__(self, path: Path, root: Path, shown: Callable[[str], str]) -> None:
        self.path, self.parts, self._shown = path, find_parts(root), shown

    def deck(self, part: Path, label: str | None, like: DeckForm | None) -> Deck:
        if part.is_dir():
            deck, remarks = read_folder(part, like.labels if like else ())
            if label is not None:
                remarks.append(f"The labels are the folders' names: --label {label} is not used.")
        elif _holds_arrays(part):
            deck, remarks = read_arrays(part), []
        else:
            from mark1.cards.tables.decks import read_table  # pandas is slow to import

            deck, remarks = read_table(part, label, like)
        deck.source = str(self.path)
        deck.names = deck.names and list(map(self._shown, deck.names))
        if part == self.parts.cards and self.parts.unused:
            names = some([folder.name for folder in self.parts.unused])
            remarks.append(f"Left out: {names} (neither the training cards nor the test cards).")
        counts = np.bincount(deck.classes).tolist()
        classes = [f"{name} ({count:,})" for name, count in zip(deck.labels, counts, strict=True)]
        found = f"{counted(len(deck), 'card')} of {counted(len(classes), 'class')}"
        self.tell(part, found, [f"Classes: {some(classes)}.", *remarks])
        return deck

    def tell(self, part: Path, found: str, remarks: list[str]) -> None:
        message = "\n  ".join([f"Read {found} from {part}.", *remarks])
        logging.getLogger("mark1").info("%s", self._shown(message))


def _holds_arrays(file: Path) -> bool:
    """Whether a file is an .npz rather than a table. Anything else is refused."""
    if file.suffix.lower() in _OTHER_WORKBOOKS:
        raise InputError(f"{file} is a kind of workbook that cannot be read. Save it as .xlsx.")
    if not file.is_file():
        raise InputError(f"{file} is not a file with a table in it. Name one.")
    if not is_table(file) and is_picture(str(file)):
        raise InputError(
            f"{file} is one picture, not a deck. Name a folder with one folder of pictures per "
            "class, or a table."
        )
    return file.suffix.lower() == ".npz"


@contextmanager
def _opened(given: Location) -> Iterator[_Source]:
    path = root = Path(given).expanduser()

    def shown(text: str) -> str:
        return text if root is path else unescaped(text.replace(str(root), str(path)))

    with ExitStack() as stack:
        try:
            if not path.exists():
                raise InputError(f"{path} does not exist. Check its name.")
            if path.suffix.lower() in ZIPS and path.is_file():
                root = stack.enter_context(unpacked(path))
            yield _Source(path, root, shown)
        except InputError as error:
            error.args = (shown(str(error)),)
            raise
        except OSError as error:
            fault = f"{error.filename or path} cannot be read ({error.strerror or error})."
            raise InputError(f"{shown(fault)} Check that you may open it.") from error
