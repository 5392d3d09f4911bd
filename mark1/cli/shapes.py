"""`mark1 shapes`: render a deck into a folder."""

from pathlib import Path
from typing import Annotated

import typer

from mark1.cli.terminal import say


def shapes(
    out: Annotated[Path, typer.Argument(help="A new folder. It gets a folder for each shape.")],
    count: Annotated[int, typer.Option(min=1, help="Cards per class.")] = 100,
    seed: Annotated[int, typer.Option(min=0, help="The same seed gives the same cards.")] = 0,
) -> None:
    """Draw triangles, squares and circles into picture files."""
    from mark1.cards.render.writing import write_deck

    written = write_deck(out, count, seed)
    say(f"Wrote {written:,} cards to {out}, and sheet.pdf to print.")
