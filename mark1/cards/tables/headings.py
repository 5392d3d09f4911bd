"""Which of a table's first rows is its header, and where its cards begin."""

import math
from collections.abc import Iterable
from statistics import multimode

from mark1.cards.names import tidy
from mark1.cards.tables.numerals import MISSING, is_number, number

LABEL_NAMES = ("label", "labels", "class", "target")

_ENDS = 20
"""Wide rows are alike all along, and so many cells at each end are enough to go by."""


def find_header(
    rows: list[list[str]], spaced: bool, headings: Iterable[str], words: Iterable[str]
) -> tuple[list[str], int]:
    """The header, which may be empty, and the first row of cards. Above them are only titles.

    `headings` and `words` are those that a run knows: they tell a header from a lone card.
    """
    known = {tidy(name).casefold(): -math.inf for name in (*headings, *LABEL_NAMES)}
    known |= {word.casefold(): 1 for word in words}
    width = max(multimode(map(_filled, rows)))
    first = next((at for at in range(len(rows)) if _is_card(rows[at:], width, known)), len(rows))
    above = [at for at in range(first) if 2 * _filled(rows[at]) > width]
    if spaced and any(map(is_number, rows[-1])):
        # Spaces part a title into cells too, so a header must fit and stand just above.
        above = [at for at in above[-1:] if width - len(rows[at]) + rows[at].count("#") in (0, 1)]
    if not above:
        return [], first
    at = max(above, key=lambda at: _filled(rows[at]))
    # A rule of dashes under the header is no card. Any other row there is read, and so refused.
    worded = [n for n in range(at + 1, first) if any(map(str.isalnum, "".join(rows[n])))]
    first = min(worded, default=first)
    return _lined_up(list(map(tidy, rows[at])), rows[first:], width), first


def _is_card(rows: list[list[str]], width: int, known: dict[str, float]) -> bool:
    """Whether more cells of the first row are like the cells below them than unlike."""
    cells, *below = rows
    if _filled(cells) == 1 < width or {known.get(cell) for cell in cells} == {-math.inf}:
        return False
    votes, word_votes = [], []
    for at, cell in enumerate(cells):
        if cell not in MISSING and not _ENDS <= at < len(cells) - _ENDS:
            column = [row[at] for row in below if at < len(row) and row[at] not in MISSING]
            votes.append(_likeness(cell, column, known))
            if not is_number(cell):
                word_votes.append(votes[-1])
    figures = list(filter(is_number, cells))
    fewest = 3 if word_votes and "0" in figures else 9
    if len(figures) >= fewest and _counting(figures) and 1 not in word_votes:
        return False  # as pandas numbers columns that have no names
    tied = sum(votes) == 0 and bool(figures or any(votes) or not votes)
    return sum(votes) > 0 or (tied and _filled(cells) >= width)


def _likeness(cell: str, column: list[str], known: dict[str, float]) -> float:
    """Above 0 if a cell is like those of a column, and below 0 if it is unlike."""
    if cell in column:
        return 1
    if is_number(cell):  # one that is far from those below may be a heading, such as a wavelength
        values = [number(text.replace(",", "."), ".") or 0 for text in (cell, *(column or [cell]))]
        low, high = min(values[1:]), max(values[1:])
        return float(2 * low - high <= values[0] <= 2 * high - low)
    if cell.casefold() in known:
        return known[cell.casefold()]
    over_numbers = 2 * sum(map(is_number, column[-9:])) > len(column[-9:])
    return -1 if over_numbers or len(set(column)) < len(column) else 0


def _lined_up(header: list[str], cards: list[list[str]], width: int) -> list[str]:
    """The header, with one heading for each cell of a row."""
    widths = set(map(len, cards))
    counts = header[0].isdecimal() and header[1:2] == [str(width - 1)] and len(header) > 3
    if counts and not any(map(is_number, header[2:])):
        return []  # scikit-learn's files begin with their size and their classes
    if header[0] == "#" and widths == {len(header) - 1}:  # numpy.savetxt
        return header[1:]
    if widths == {len(header) + 1} and any(cells[-1] for cells in cards):
        # R's write.table has no heading for its row names.
        firsts = [cells[0] for cells in cards]
        serial = len(set(firsts)) == len(firsts) > 20 and all(map(str.isdecimal, firsts))
        named = serial or _counting(firsts) or not any(map(is_number, firsts))
        return ["", *header] if named else [*header, ""]
    return header


def _filled(cells: list[str]) -> int:
    return len(cells) - cells.count("")


def _counting(cells: list[str]) -> bool:
    return any(cells == [str(start + n) for n in range(len(cells))] for start in (0, 1))
