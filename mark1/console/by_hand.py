"""One correction by the classic rule, with a pupil in place of the motors."""

import numpy as np
from pydantic import BaseModel

from mark1.array import Array

LIT = 0.25
"""A signal above this is called lit."""


class HandCorrection(BaseModel):
    card: int
    """Its place in the deck."""
    answer: int
    """The wrong answer that it was given."""
    ways: list[int]
    """For each unit: 1 if its lit knobs are to go up, -1 if down, and 0 if they stay."""
    lit: list[int]
    done: list[tuple[int, int]] = []

    @classmethod
    def of(
        cls, card: int, answer: int, inputs: Array, sums: Array, targets: Array
    ) -> "HandCorrection":
        ways = np.where(targets * sums <= 0, targets, 0)
        lit = np.flatnonzero(inputs > LIT)
        return cls(card=card, answer=answer, ways=ways.tolist(), lit=lit.tolist())

    @property
    def to_do(self) -> list[tuple[int, int]]:
        """The unit and pot of each knob that still waits for its step."""
        knobs = [(unit, pot) for unit, way in enumerate(self.ways) if way for pot in self.lit]
        return [knob for knob in knobs if knob not in self.done]
