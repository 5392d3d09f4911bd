"""How much the readers take. Each limit is checked before the memory is taken."""

from mark1.errors import InputError

MAX_PIXELS = 210_000_000
"""In one picture: the largest phone cameras take 200 megapixels."""

MAX_PICTURES = 500_000
"""In one deck, read or rendered."""

MAX_ROWS = 5_000_000
"""In one table or file of arrays."""

MAX_NUMBERS = 500_000_000
"""Cards times photocells, or rows times columns."""

MAX_LINE = 20_000_000
"""Characters in one row of a table."""

MAX_BYTES = 8_000_000_000
"""In a table or a .zip, once it is unpacked."""

MAX_DEPTH = 400
"""Folders within folders, in a .zip."""

MAX_WORKBOOK_BYTES = 500_000_000
"""In an .xlsx file, once it is unpacked. Its cells are all held in memory."""


def check_size(what: object, cards: int, cells: int = 1, most: int = MAX_PICTURES) -> None:
    """Refuse a deck of more than `most` cards, or of too many numbers in all."""
    if cards > most:
        raise InputError(f"{what} has more than the limit of {most:,} cards. Use fewer.")
    if cards * cells > MAX_NUMBERS:
        raise InputError(
            f"{what} has {cards:,} cards of {cells:,} numbers each, and the limit is "
            f"{MAX_NUMBERS:,} numbers in all. Use fewer cards or smaller ones."
        )


def check_bytes(what: object, size: int, most: int = MAX_BYTES) -> None:
    """Refuse a file that unpacks to more than `most` bytes."""
    if size > most:
        raise InputError(
            f"{what} holds more than the limit of {most // 10**6:,} MB. Use fewer cards."
        )
