"""Tables: the confusion table, and CSV files in which text stays text."""

import csv
import io
import re
from collections.abc import Collection, Iterable, Sequence
from typing import Any

from mark1.text import quoted

_FORMULA = re.compile(r"(?![+-]?\d+(\.\d+)?\Z)\s*[=+\-@]|[\t\r]")


def as_csv(header: Sequence[Any], rows: Iterable[Sequence[Any]]) -> bytes:
    """Text that a spreadsheet would run as a formula gets an apostrophe in front."""
    text = io.StringIO()
    csv.writer(text).writerows(
        [f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell for cell in row]
        for row in (header, *rows)
    )
    # Excel needs the byte-order mark to read other scripts, and plain files are better without.
    return text.getvalue().encode("utf-8" if text.getvalue().isascii() else "utf-8-sig", "replace")


def confusion_table(
    labels: Sequence[str], confusion: Iterable[Iterable[int]], unanswered: Collection[int]
) -> tuple[list[str], list[list[Any]]]:
    """A header and rows, with a column for cards with no answer if there are any."""
    header = ["card \\ answer", *labels, *(["no answer"] if any(unanswered) else [])]
    rows = zip(labels, confusion, unanswered, strict=True)
    return header, [[label, *counts, none][: len(header)] for label, counts, none in rows]


def never_found(
    labels: Sequence[str], confusion: Sequence[Sequence[int]], unanswered: Sequence[int]
) -> str:
    """A sentence that names each class of which no card was answered rightly, if there is one."""
    lost = [
        label
        for own, label in enumerate(labels)
        if (sum(confusion[own]) or unanswered[own]) and not confusion[own][own]
    ]
    if not lost:
        return ""
    return f"It never finds the {'class' if len(lost) == 1 else 'classes'} {quoted(lost)}."
