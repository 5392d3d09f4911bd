"""What a column is for: the label, an input of numbers, an input of words, or nothing."""

import math
import re
from itertools import islice

import numpy as np

from mark1.cards.tables.columns import Column
from mark1.cards.tables.headings import LABEL_NAMES
from mark1.cards.tables.numerals import is_date
from mark1.errors import UnknownLabel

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

_OUTCOMES = ("outcome", "output", "result", "diagnosis", "survived")
_ID = re.compile(r"(?i:(^|[\W_])id\.?$)|[a-z]I[Dd]$")
_SERIAL = re.compile(
    r"(?i)(^|[\W_])(no|nr|num|number|index|idx|row|rowid|rownames)\.?$|^#$|^unnamed: 0"
)
_NOTES = re.compile("(?i)^(note|comment|remark)s?$")
_WITH_UNIT = re.compile(r"[-+]?([$€£¥] ?[-+]?[\d.,]+|[\d.,]+ ?[^\d\s.,]{1,4})")


def holds_words(column: Column) -> bool:
    """Whether a column is of words, and not of numbers with a few slips."""
    words, cells = column.words.total(), column.filled
    if words <= FEW * cells:
        return False
    codes = column.different <= _MOST_CODES and min(column.words.values()) > 2
    return codes or 2 * words > cells or len(column.words) > _MOST_CODES


def why_left_out(column: Column, wary: bool = True) -> str | None:
    """Why a column can teach nothing about a new card, if that is so."""
    if 2 * column.filled < len(column.gaps):
        return "mostly empty" if column.filled else "empty"
    if not holds_words(column):
        return "row numbers or IDs" if _numbers_the_rows(column, wary) else None
    if wary and _holds_dates(column):
        return "dates or times"
    if column.different == 1:
        return "the same word in every row"
    if _has_classes(column):
        return None
    if all(map(_WITH_UNIT.fullmatch, column.words)):
        cell = next(iter(column.words))
        fault = f"{cell!r} is not a plain number. Remove the units from the column, or the column."
        raise column.fault(column.rows_with([cell]), fault)
    return f"names or text: {column.different:,} different"


def likely_label(columns: list[Column]) -> Column:
    """The one of `columns` that has the labels. If the table leaves a doubt, the user is asked."""
    useful = [column for column in columns if _holds_labels(column) or not why_left_out(column)]
    found = [c for c in _by_heading(columns) or _by_layout(useful) if not _is_amount(c)]
    if len(found) != 1:
        found = sorted({*found, *_by_cells(useful or columns)}, key=lambda column: column.index)
        # Class numbers in the middle of a table are as likely to be one more input.
        if len(found) != 1 or (found[0] in useful[1:-1] and not holds_words(found[0])):
            raise ask_for_label("does not say which column has the labels", found or columns)
    return found[0]


def ask_for_label(fault: str, columns: list[Column]) -> UnknownLabel:
    return UnknownLabel(f"{columns[0].table.path} {fault}.", list(map(as_typed, columns)))


def is_aside(column: Column) -> bool:
    """Whether a heading is that of IDs or notes, which are the last to be taken for labels."""
    return any(pattern.search(column.heading) for pattern in (_ID, _SERIAL, _NOTES))


def as_typed(column: Column) -> str:
    """What to give --label for this column."""
    return column.heading or str(column.index + 1)


def _by_heading(columns: list[Column]) -> list[Column]:
    headings = {column.heading.casefold() for column in columns}
    hints = _OUTCOMES if "x" in headings else (*_OUTCOMES, "y")  # beside x, y is a place
    outcomes = [c for c in columns if c.heading.casefold() in hints and _has_classes(c)]
    called = [column for column in columns if column.heading.casefold() in LABEL_NAMES]
    last = columns[-1]
    if called and called[0].heading.casefold() == "class" and called[0] is not last:
        return called + outcomes  # beside `survived`, it may be that of a ticket
    if called:
        return called
    if last.table.file.attributes or (last in outcomes and last.heading in ("y", "Y")):
        return [last]  # an ARFF file's last attribute, as in Weka
    words = [c for c in columns if holds_words(c) and not why_left_out(c)]
    return outcomes if set(words) <= set(outcomes) else []


def _by_layout(columns: list[Column]) -> list[Column]:
    """The last column of a truth table, or the label at one end of a square of pixels."""
    inputs, side = columns[:-1], math.isqrt(len(columns))
    if inputs and all(c.whole_numbers is not None and c.different == 2 for c in inputs):
        rows = np.unique([column.coded[0] for column in columns], axis=1)
        cases = np.unique(rows[:-1], axis=1).shape[1]
        most = 2 * cases > 2 ** len(inputs) or cases == columns[-1].different > 2
        if cases == rows.shape[1] and most:  # or else a class for each case, as in a decoder
            return columns[-1:]
    if side < 5 or side * side != len(inputs) or any(column.words for column in columns):
        return []
    # The other end is a corner of the picture, and so is nearly bare.
    ends = {columns[0]: columns[-2:], columns[-1]: columns[:2]}
    zeros = {column: np.mean(column.values == 0) for column in columns[:2] + columns[-2:]}
    return [end for end in ends if zeros[end] < 1 and min(zeros[c] for c in ends[end]) >= _BARE]


def _by_cells(columns: list[Column]) -> list[Column]:
    """Every column that could be the labels: words or whole numbers that repeat."""
    full = [column for column in columns if 3 * column.filled >= 2 * len(column.gaps)]
    found = list(filter(_has_classes, full))
    if not any(map(holds_words, found)):
        found += [c for c in full if _holds_labels(c) and (c.different > 1 or not found)]
    if columns[-1] in found and holds_words(columns[-1]):  # ages and scores are no rivals to that
        return [c for c in found if holds_words(c) or c.different <= _MOST_CODES]
    return found


def _holds_labels(column: Column) -> bool:
    """Whether words could be labels. There may be a hundred, or one, or one card of each."""
    if not holds_words(column) or _holds_dates(column) or 2 * column.filled < len(column.gaps):
        return False
    repeat = len(column.gaps) < _LONG or 4 * column.different <= column.filled
    return repeat and not is_aside(column)


def _has_classes(column: Column) -> bool:
    """Whether a column has a few words or whole numbers, which repeat."""
    if holds_words(column):
        return 1 < column.different <= min(_MOST_WORDS, 0.8 * column.filled)
    most = min(_MOST_CLASS_NUMBERS, max(column.filled / 2, 2), column.filled - 1)
    return column.whole_numbers is not None and 1 < column.different <= most


def _holds_dates(column: Column) -> bool:
    some = list(islice(column.words, _MOST_WORDS))
    return 2 * sum(map(is_date, some)) > len(some)


def _is_amount(column: Column) -> bool:
    """Whether whole numbers hardly repeat and lie far apart, as prices do and classes do not."""
    values = column.whole_numbers
    if values is None or column.different <= max(column.filled / 4, _MOST_CLASS_NUMBERS):
        return False
    return np.ptp(values) > 1.25 * column.different


def _numbers_the_rows(column: Column, wary: bool) -> bool:
    """A heading such as `id` is never enough: the values must look the part too."""
    table = column.table
    first = column is table.columns[0]
    unnamed = first and not column.heading and bool(table.header)
    called = unnamed or _ID.search(column.heading) or _SERIAL.search(column.heading)
    if not (first or called) or len(table.columns) < 3 or column.whole_numbers is None:
        return False
    values = column.whole_numbers
    steps, distinct = np.diff(values), column.different >= 0.9 * len(values)
    rising = bool((steps > 0).all())
    if not called:
        long = not column.heading and distinct and np.median(values) >= _LEAST_ID
        return len(values) >= _LONG and bool(long or (rising if wary else (steps == 1).all()))
    if unnamed and 2 * np.count_nonzero(steps == 1) > len(steps):  # pandas, after joining tables
        return True
    return distinct if first or (wary and _ID.search(column.heading)) else rising
