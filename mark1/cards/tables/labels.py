"""A table's column of labels as classes."""

from collections.abc import Sequence

import numpy as np

from mark1.array import Array
from mark1.cards.names import spelling
from mark1.cards.tables.columns import Column
from mark1.cards.tables.numerals import MISSING, is_number, number

_SUMMARIES = ("total", "totals", "grand total", "sum", "average", "mean")


def labelled(column: Column, known: Sequence[str] = ()) -> Array:
    """The rows that have a label. Whether `NA` is one is up to a run that has `known` labels."""
    return ~column.rows_with((column.missing | MISSING) - set(known) if known else column.missing)


def label_names(column: Column, kept: Array, known: Sequence[str] = ()) -> dict[int, str]:
    """For each code of the `kept` rows, its label. A run's `known` spelling of it is preferred."""
    codes, texts = column.coded
    names = {code: texts[code] for code in np.unique(codes[kept]).tolist()}
    values = {code: number(name, column.table.mark or ".") for code, name in names.items()}
    if None not in values.values() and not any(map(str.isalpha, names.values())):
        # 1, 1.0 and +1 are one class, but a code such as 007 keeps its zeros.
        return {c: name if name.isdecimal() else f"{values[c]:.15g}" for c, name in names.items()}
    alike = {spelling(label): label for label in known}
    return {c: n if n in known else alike.get(spelling(n), n) for c, n in names.items()}


def read_classes(
    column: Column, kept: Array, known: Sequence[str] = ()
) -> tuple[tuple[str, ...], Array]:
    """The labels of the `kept` rows, sorted as numbers if they all are, and each row's index."""
    (codes, _), names = column.coded, label_names(column, kept, known)
    counts = np.bincount(codes[kept])
    alone = [code for code, name in names.items() if counts[code] == 1 and not is_number(name)]
    if not column.table.header and len(codes) > 10 and alone == [codes[0]]:
        raise column.fault(kept, f"is {names[codes[0]]!r} a heading? If so, name it with --label.")
    spellings: dict[str, str] = {}
    for code, name in names.items():
        if name.casefold() in _SUMMARIES and counts[code] == 1 and code in codes[-3:]:
            fault = f"{name!r} looks like a summary, not a card. Remove the row."
            raise column.fault(codes == code, fault)
        other = spellings.setdefault(spelling(name), name)
        if other != name and name not in known and not is_number(name):
            fault = f"{name!r} is written {other!r} further up. Spell them alike."
            raise column.fault(codes == code, fault)
    labels = sorted(set(names.values()))
    if all(number(name, ".") is not None and not name.isalpha() for name in labels):
        if 2 * len(labels) > max(len(codes), 20) and column.whole_numbers is None:
            raise column.fault(kept, "these are measurements, not classes. Use another --label.")
        labels.sort(key=float)
    places = {name: place for place, name in enumerate(labels)}
    classes = np.zeros(len(counts), np.int64)
    classes[list(names)] = [places[name] for name in names.values()]
    return tuple(labels), classes[codes[kept]]
