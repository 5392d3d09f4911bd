"""How a table's columns become a machine's inputs. A run reads later tables by this."""

from collections.abc import Sequence
from typing import Literal

from mark1.settings import Settings

NO_WORD = "?"
"""Among a column's `words`, the one that a missing cell counts as."""


class InputColumn(Settings):
    """It is found by its heading, or else by its place, or else by its order."""

    heading: str = ""
    place: int | None = None
    """Counted from 1."""
    words: tuple[str, ...] = ()
    """Each is an on/off input. A column without any is one input of numbers."""
    middle: float = 0
    """The median of its numbers."""

    @property
    def inputs(self) -> list[str]:
        """What its inputs are called, such as `age` or `colour = red`."""
        name = f"column {self.place}" if self.place else self.heading
        return [f"{name} = {word}" for word in self.words] or [name]


class Schema(Settings):
    columns: tuple[InputColumn, ...] = ()
    """If there are none, they are found in the table."""
    label: str | None = None
    """The heading or the number of the column of labels."""
    gaps: Literal["middle", "skip"] = "skip"
    """Whether a missing number is shown as its column's middle, or costs its row."""
    wary: bool = True
    """Whether to leave out dates that repeat, and IDs that only their heading or order betrays."""

    @classmethod
    def of_numbers(cls, names: Sequence[str] | None, count: int) -> "Schema":
        """For cards that came from an array."""
        return cls(columns=tuple(InputColumn(heading=name) for name in names or [""] * count))

    @property
    def names(self) -> tuple[str, ...] | None:
        """Of all the inputs, unless they have none."""
        names = tuple(name for column in self.columns for name in column.inputs)
        return names if any(names) else None
