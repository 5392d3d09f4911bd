"""A folder as a deck: one folder of pictures per class."""

from collections.abc import Sequence
from pathlib import Path

from mark1.cards.deck import Deck
from mark1.cards.limits import check_size
from mark1.cards.names import spelling, tidy
from mark1.cards.pictures.files import contents, plain_name, read_pictures, walk
from mark1.cards.pictures.opening import is_picture
from mark1.errors import InputError
from mark1.text import quoted

_NOTES = frozenset({".txt", ".md", ".rtf", ".doc", ".docx", ".odt", ".csv", ".json"})


def read_folder(root: Path, known: Sequence[str] = ()) -> tuple[Deck, list[str]]:
    """Every picture under `root`, labelled by the first folder on its way down, and any remarks.

    Folders whose names differ only in case or spaces are one class, unless a run has `known` them.
    """
    files = _files_by_class(root)
    alike: dict[str, list[str]] = {}
    labels = []
    for folder, pictures in files.items():
        if (label := plain_name(folder.name)) not in known:
            spellings = alike.setdefault(spelling(label), [])
            spellings.append(label)
            same = [name for name in known if spelling(name) == spelling(label)]
            label = same[0] if len(same) == 1 else tidy(spellings[0]) or label
        labels += [label] * len(pictures)
    names = [picture for pictures in files.values() for picture in pictures]
    deck = Deck.from_inks(read_pictures(names), labels, names=names, source=str(root))
    joined = [quoted(names) for names in alike.values() if len(names) > 1]
    return deck, [f"The folders {folders} are one class." for folders in joined]


def _files_by_class(root: Path) -> dict[Path, list[str]]:
    layout = f"Put the pictures in one folder per class, such as {root / 'circle'}."
    folders, loose = contents(root)
    if stray := next(filter(is_picture, loose), None):
        raise InputError(f"{stray} is in no class's folder, so it has no label. {layout}")

    files, total = {}, 0
    for folder in folders:
        pictures, others = [], []
        for file in walk(folder, frozenset({root.resolve()})):
            if is_picture(file):
                pictures.append(file)
                check_size(root, total := total + 1)
            else:
                others.append(Path(file).suffix.lower())
        if pictures:
            files[folder] = pictures
        elif not others or not _NOTES.issuperset(others):
            raise InputError(f"{folder} has no pictures. Add some, or move the folder out.")
    if not files:
        raise InputError(f"{root} has no pictures. {layout}")
    return files
