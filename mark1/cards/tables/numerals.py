"""Numbers as spreadsheets write them, with a decimal point or a decimal comma, and dates."""

import math
import re
from collections.abc import Iterable

MISSING = frozenset(("", "NA", "<NA>", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", "?"))

_PLAIN = str.maketrans("−－．，\u00a0\u202f\u2009’'", "--.,     ")
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DAY = rf"\d{{1,4}}[-/.]\d\d?[-/.]\d{{2,4}}|\d\d?\W+{_MONTH}\W+\d+|{_MONTH}\W+\d\d?\W+\d+"
_DATE = re.compile(rf"({_DAY})|(({_DAY})\W*T?)?\d\d?:\d\d[\d:.+ ZAPM-]*", re.IGNORECASE)
_TRUTHS = {"true": 1.0, "false": 0.0}


def _grammar(point: str, group: str) -> re.Pattern[str]:
    whole = rf"(\d+|[1-9]\d{{0,2}}([{group} ]\d{{3}})+)"
    return re.compile(rf"[-+]?({whole}([{point}]\d*)?|[{point}]\d+)([eE][-+]?\d+)?")


_GROUP_MARKS = {".": ",", ",": "."}
_GRAMMARS = {point: _grammar(point, group) for point, group in _GROUP_MARKS.items()}


def number(cell: str, point: str) -> float | None:
    """The value of a cell whose decimal mark is `point`, or None if it is not a number."""
    if cell[:1].isalpha():  # most words end here, which saves time in a column of names
        return _TRUTHS.get(cell.rstrip().lower())
    text = cell.translate(_PLAIN).strip()
    if not _GRAMMARS[point].fullmatch(text):
        return None
    value = float(text.replace(" ", "").replace(_GROUP_MARKS[point], "").replace(point, "."))
    return value if math.isfinite(value) else None


def is_number(cell: str) -> bool:
    """Whether a cell is a number with either decimal mark."""
    return cell.isdecimal() or number(cell, ".") is not None or number(cell, ",") is not None


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The mark that the first telling cell has: 1,5 tells, and 1,500 does not."""
    for cell in cells:
        if "." in cell or "," in cell:
            fitting = [point for point in _GRAMMARS if number(cell, point) is not None]
            if len(fitting) == 1:
                return fitting[0]
    return None


def is_date(cell: str) -> bool:
    """Whether a cell is a date or a time of day, such as 2024-05-31, 31 May 24 or 12:30."""
    return bool(_DATE.fullmatch(cell))
