"""What a column is for: the label, an input of numbers, an input of words, or nothing."""

import math
import re

import numpy as np

from mark1.cards.tables.columns import Column, Table
from mark1.cards.tables.sheets import LABEL_NAMES
from mark1.errors import InputError
from mark1.text import some

FEW = 0.05
"""A share of the rows that is small enough to be slips."""

_MOST_WORDS = 50
_MOST_CLASS_NUMBERS = 30
_MOST_CODES = 12
"""In a column that mixes numbers and words, such as 1, 2, 3+."""
_LONG = 20
"""Rows from which a column shows what it is, whatever it is called."""
_LEAST_ID = 100_000
"""Under no heading, a first column of such long numbers that hardly repeat is IDs."""
_BARE = 0.75

_OUTCOMES = ("outcome", "output", "result", "diagnosis", "status", "survived")
_SERIAL = re.compile(
    r"(?i:(^|[\W_])(id|no|nr|num|number|index|idx|row|rowid|rownames)\.?$|^#$|^unnamed: 0)"
    r"|[a-z]I[Dd]$"
)
_NOTES = re.compile("(note|comment|remark)s?", re.IGNORECASE)
_WITH_UNIT = re.compile(r"[-+]?([$€£¥] ?[-+]?[\d.,]+|[\d.,]+ ?[^\d\s.,]{1,4})")


def holds_words(column: Column) -> bool:
    """Whether a column is of words, and not of numbers with a few slips."""
    words, cells = column.words.total(), column.counts.total()
    if words <= FEW * cells:
        return False
    codes = column.different <= _MOST_CODES and min(column.words.values()) > 2
    return codes or 2 * words > cells or len(column.words) > _MOST_CODES


def why_left_out(column: Column, table: Table) -> str | None:
    """Why a column can teach nothing about a new card, if that is so."""
    if 2 * column.filled < len(table.rows):
        return "mostly empty" if column.filled else "empty"
    if not holds_words(column):
        return "row numbers or IDs" if _numbers_the_rows(column, table) else None
    if column.different == 1:
        return "the same word in every row"
    if _has_classes(column):
        return None
    if all(map(_WITH_UNIT.fullmatch, column.words)):
        cell = next(iter(column.words))
        fault = f"{cell!r} is not a plain number. Remove the units from the column, or the column."
        raise column.fault(column.first(cell), fault)
    return f"names or text: {column.different:,} different"


def likely_label(table: Table, columns: list[Column]) -> Column:
    """The one of `columns` that has the labels. If the table leaves a doubt, the user is asked."""
    found = _by_heading(columns) or _by_cells(table, columns)
    found = [column for column in found if not _is_amount(column)]
    if len(found) == 1:
        return found[0]
    doubt = "has several columns that could be" if found else "does not say which column has"
    raise InputError(f"{table.path} {doubt} the labels. {name_one(found or table.columns)}")


def name_one(columns: list[Column]) -> str:
    return f"Name one with --label: {some([c.heading or c.index + 1 for c in columns])}."


def is_aside(column: Column) -> bool:
    """Whether a heading is that of IDs or notes, which are the last to be taken for labels."""
    unnamed = column.sheet.header and not column.heading and column.index == 0
    return bool(unnamed or _SERIAL.search(column.heading) or _NOTES.fullmatch(column.heading))


def _by_heading(columns: list[Column]) -> list[Column]:
    last = columns[-1]
    called = [column for column in columns if column.heading.casefold() in LABEL_NAMES]
    if called and called[0].heading.casefold() == "class" and called[0] is not last:
        return called + _outcomes(columns)  # beside `survived`, it may be that of a ticket
    if not called and last.heading in ("y", "Y") and last in _outcomes(columns):
        return [last]
    return called


def _by_pixels(columns: list[Column]) -> list[Column]:
    """At one end of a square of pixels is the label, and at the other a corner, nearly bare."""
    side = math.isqrt(len(columns) - 1)
    if side < 5 or side * side != len(columns) - 1 or any(c.words for c in columns):
        return []
    ends = {columns[0]: columns[-2:], columns[-1]: columns[:2]}
    return [end for end in ends if _zeros(end) < 1 and min(map(_zeros, ends[end])) >= _BARE]


def _by_cells(table: Table, columns: list[Column]) -> list[Column]:
    """Labels are a few words or class numbers, and most often stand at one end."""
    rows, outcomes = len(table.rows), _outcomes(columns)
    full = [column for column in columns if 3 * column.filled >= 2 * rows]
    useful = [column for column in full if not why_left_out(column, table)]
    found = (_by_pixels(useful) or _rivals(useful, outcomes)) if useful else []
    if any(map(holds_words, useful)) or (found and found == outcomes):
        return found
    # A deck may have a hundred classes, or only one, or just one card of each.
    words = [c for c in full if holds_words(c) and (rows < _LONG or 4 * c.different <= rows)]
    if found:
        words = [column for column in words if column.different > 1 and not is_aside(column)]
    return words if words == columns[-1:] else words + found


def _rivals(columns: list[Column], outcomes: list[Column]) -> list[Column]:
    """The columns of classes that their places do not rule out."""
    first, between, last = columns[0], columns[1:-1], columns[-1]
    words = list(filter(holds_words, columns))
    if last in words or (last in outcomes and not words):
        rivals = [last]
    elif first in words:
        yes_or_no = last.heading and last.different == 2
        rivals = [last] if yes_or_no or not _like_most(last, between) else []
    elif _has_classes(last) and not words:
        rivals = [last] if _last_stands_out(columns) else [first, last]
    elif outcomes and not words:
        rivals = []
    else:
        rivals = columns if words or _has_classes(first) else []
    return [c for c in columns if c in words + outcomes or (c in rivals and _has_classes(c))]


def _last_stands_out(columns: list[Column]) -> bool:
    """Whether the last column is more like class numbers than the first."""
    first, between, last = columns[0], columns[1:-1], columns[-1]
    switches = not last.heading and all(column.different == 2 for column in columns)
    if switches and len(last.rows) >= 2 ** (len(columns) - 1):
        return True  # a truth table
    first_is_input = first.different > last.different or _like_most(first, between)
    return first_is_input and not _like_most(last, between)


def _outcomes(columns: list[Column]) -> list[Column]:
    """Columns of classes under a heading that hints at labels. Beside x, y is a place."""
    headings = {column.heading.casefold() for column in columns}
    hints = _OUTCOMES if "x" in headings else (*_OUTCOMES, "y")
    return [c for c in columns if c.heading.casefold() in hints and _has_classes(c)]


def _has_classes(column: Column) -> bool:
    """Whether a column has a few words or whole numbers, which repeat."""
    if holds_words(column):
        return 1 < column.different <= min(_MOST_WORDS, 0.8 * column.filled)
    most = min(_MOST_CLASS_NUMBERS, max(column.filled / 2, 2), column.filled - 1)
    return column.whole_numbers() is not None and 1 < column.different <= most


def _is_amount(column: Column) -> bool:
    """Whether whole numbers hardly repeat and lie far apart, as prices do and classes do not."""
    if column.different <= max(column.filled / 4, _MOST_CLASS_NUMBERS):
        return False
    values = column.whole_numbers()
    return values is not None and np.ptp(values) > 1.25 * column.different


def _like_most(column: Column, others: list[Column]) -> bool:
    """Whether a column is one more score among several with about as many values."""
    alike = sum(abs(other.different - column.different) <= column.different / 4 for other in others)
    return len(others) >= 3 and 2 * alike > len(others)


def _zeros(column: Column) -> float:
    texts, codes = column.as_text()
    return float((codes == texts.index("0")).mean()) if "0" in texts else 0


def _numbers_the_rows(column: Column, table: Table) -> bool:
    """A heading such as `id` is never enough: the values must look the part too."""
    first = column is table.columns[0]
    unnamed = first and not column.heading and bool(table.sheet.header)
    called = unnamed or bool(_SERIAL.search(column.heading))
    if not (first or called) or len(table.columns) < 3:
        return False
    if (values := column.whole_numbers()) is None:
        return False
    steps, distinct = np.diff(values), column.different >= 0.9 * len(values)
    if not called:
        ids = not column.heading and distinct and np.median(values) >= _LEAST_ID
        return len(values) >= _LONG and bool(ids or (steps == 1).all())
    if unnamed and 2 * np.count_nonzero(steps == 1) > len(steps):  # pandas, after joining tables
        return True
    return distinct if first else bool((steps > 0).all())
