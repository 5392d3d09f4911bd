"""`mark1 shapes` and `mark1 notebook`: files to hand out to a class."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from mark1.cli.terminal import say


def shapes(
    out: Annotated[Path, Argument(help="A new folder. It gets a folder for each shape.")],
    count: Annotated[int, Option(min=1, help="Cards per class.")] = 100,
    seed: Annotated[int, Option(min=0, help="The same seed gives the same cards.")] = 0,
) -> None:
    """Draw triangles, squares and circles into picture files."""
    from mark1.cards.render.writing import write_deck

    written = write_deck(out, count, seed)
    say(f"Wrote {written:,} cards to {out}, and sheet.pdf to print.")


def notebook(
    folder: Annotated[Path, Argument(metavar="DIR", help="A new folder for the two notebooks.")],
) -> None:
    """Write a Jupyter assignment for students, and its answers."""
    from mark1.studies.assignment import write_notebooks

    assignment, answers = write_notebooks(folder)
    say(f"For students:       {assignment}\nThe worked answers: {answers}")
    say("Open them in Jupyter, from the Python that has mark1. To get it: pip install jupyterlab")
