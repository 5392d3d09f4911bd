"""A table as a deck: one card to a row, with a column of labels."""

from collections import Counter, defaultdict
from collections.abc import Container
from pathlib import Path

import numpy as np

from mark1.array import Array
from mark1.cards.deck import Deck, DeckForm
from mark1.cards.pictures.folders import find_pictures, read_pictures
from mark1.cards.tables.columns import Column, Table
from mark1.cards.tables.inputs import (
    Inputs,
    gaps_in,
    names_of,
    new_words,
    read_inputs,
    sources,
    words_of,
)
from mark1.cards.tables.labels import read_classes
from mark1.cards.tables.matching import match_inputs, match_label
from mark1.cards.tables.numerals import MISSING
from mark1.cards.tables.roles import likely_label, name_one, why_left_out
from mark1.cards.tables.sheets import Sheet
from mark1.errors import InputError
from mark1.text import counted, some


def read_table(path: Path, name: str | None, like: DeckForm | None) -> tuple[Deck, list[str]]:
    """The deck in a table whose labels are in the column `name`, and lines on how it was read."""
    table, label = _open(path, name, like)
    if name and not label:
        raise InputError(f"{path} has no column {name!r}. {name_one(table.columns)}")
    if len(table.columns) < 2:
        raise InputError(
            f"{path} has only one column. Part its inputs and labels with commas, semicolons, "
            "tabs or spaces."
        )
    if like and not like.pictures:
        label = label or match_label(table, like)
        inputs, names = match_inputs(table, like, label), like.columns
        left_out = _unused(table, {label, *inputs})
        if label in inputs:
            raise InputError(f"{path}: {label.name} is an input of the machine, not its labels.")
    elif listed := _read_listed_pictures(table, label):
        return listed
    else:
        label = label or likely_label(table, table.columns)
        others = [column for column in table.columns if column is not label]
        left_out = {column: why for column in others if (why := why_left_out(column, table))}
        inputs = {column: words_of(column) for column in others if column not in left_out}
        if not inputs:
            raise InputError(f"{path} has no inputs besides its labels. {_listed(left_out)[0]}")
        names = names_of(inputs) if table.sheet.header or left_out or any(inputs.values()) else None
        twice, times = Counter(column.name for column in inputs).most_common(1)[0]
        if times > 1:
            raise InputError(f"{path} has several columns called {twice!r}. Rename them.")
    table.check_rows_reach([label])
    numbers = read_inputs(table, inputs)
    kept, dropped = _whole_rows(table, {label: [], **inputs})
    labels, classes = read_classes(label, kept, like.labels if like else ())
    cards = numbers[kept] if dropped else numbers
    deck = Deck(labels, classes, cards, rows=table.rows[kept], columns=names, source=str(path))
    return deck, [*_label_lines(label), *_input_lines(inputs), *_listed(left_out), *dropped]


def read_table_rows(path: Path, name: str | None, like: DeckForm) -> tuple[Array, list[str]]:
    """The inputs in a table that need not have labels, with NaN where a cell is missing."""
    table, label = _open(path, name, like)
    inputs = match_inputs(table, like, label)
    return read_inputs(table, inputs), _input_lines(inputs) + _listed(_unused(table, inputs))


def _open(path: Path, name: str | None, like: DeckForm | None) -> tuple[Table, Column | None]:
    """The table, and its column `name`."""
    known = sources((like and like.columns) or ())
    words = [word for each in (*known.values(), like.labels if like else ()) for word in each]
    sheet = Sheet(path, [*known, name] if name else known, words)
    at = sheet.find(name) if name else None
    table = Table(sheet, set() if at is None else {at})
    return table, None if at is None else table.all[at]


def _whole_rows(table: Table, needed: Inputs) -> tuple[Array, list[str]]:
    """Which rows have no cell missing, and a line on the others."""
    gaps = {c.name: gaps_in(c, words) for c, words in needed.items() if c.filled < len(table.rows)}
    lost = np.any([np.zeros(len(table.rows), bool), *gaps.values()], axis=0)
    if not (count := int(lost.sum())):
        return ~lost, []
    where = f"in {some([name for name in gaps if gaps[name].any()], 6)}"
    rows = f"row{'s' * (count > 1)} {some(table.rows[lost].tolist(), 8)}"
    if 2 * count > len(lost):
        raise InputError(
            f"{table.path} has cells missing in {count:,} of its {counted(len(lost), 'row')}, "
            f"{where} ({rows}). Fill them in, or remove the emptiest columns."
        )
    return ~lost, [f"Left out: {counted(count, 'row')} with a cell missing {where} ({rows})."]


def _read_listed_pictures(table: Table, label: Column | None) -> tuple[Deck, list[str]] | None:
    """The deck of a table of file names and labels, if it is one."""
    for files in table.columns:
        names = [text for text in files.texts if text not in MISSING]
        if files is not label and (found := find_pictures(names, table.path.parent)) is not None:
            break
    else:
        return None
    others = [column for column in table.columns if column is not files]
    if not found and len(others) > 1:
        return None  # measurements of pictures that are kept elsewhere
    label = label or (others[0] if len(others) == 1 else likely_label(table, others))
    kept, dropped = _whole_rows(table, {label: []})
    paths = []
    for card in np.flatnonzero(kept).tolist():
        name = files.texts[files.codes[card]]
        if len(found.get(name, ())) != 1:
            fault = "could be any of " + some(found[name], 4) if name in found else "is not found"
            raise files.fault(card, f"{name!r} {fault}. Give its path from the table's folder.")
        paths += found[name]
    deck = Deck(*read_classes(label, kept), read_pictures(paths), names=paths)
    unused = _listed(_unused(table, [files, label]))
    return deck, [*_label_lines(label), f"Pictures: named in {files.name}.", *unused, *dropped]


def _unused(table: Table, used: Container[Column]) -> dict[Column, str]:
    return {column: "not an input of this run" for column in table.columns if column not in used}


def _label_lines(label: Column) -> list[str]:
    sheet = label.sheet.file.title
    return [*([f"Sheet: {sheet}."] if sheet else []), f"Label: {label.name}."]


def _input_lines(inputs: Inputs) -> list[str]:
    shown, notes = [], []
    for column, words in inputs.items():
        shown.append(f"{column.name} (on/off for {some(words, 4)})" if words else column.name)
        if words and (new := new_words(column, words)):
            notes.append(f"New words in {column.name}, which turn no input on: {some(new, 6)}.")
    return [f"Inputs ({len(names_of(inputs)):,}): {some(shown, 8)}.", *notes]


def _listed(left_out: dict[Column, str]) -> list[str]:
    by_reason = defaultdict(list)
    for column, why in left_out.items():
        by_reason[why].append(column.name)
    reasons = [f"{some(names, 8)} ({why})" for why, names in by_reason.items()]
    return [f"Left out: {'; '.join(reasons)}."] if reasons else []
