"""Testing a machine on labelled cards."""

import threading
from dataclasses import dataclass
from typing import Any

import numpy as np

from mark1.array import Array
from mark1.cards import Deck
from mark1.hardware.circuit import Circuit
from mark1.hardware.inference import AddUp, examine
from mark1.hardware.machine import Machine
from mark1.hardware.units import NO_ANSWER
from mark1.rig.stand_in import if_measured


@dataclass(frozen=True, eq=False)
class Score:
    """How a deck was answered. A card with no answer counts as wrong."""

    labels: tuple[str, ...]
    classes: Array
    """Each card's true class."""
    answers: Array
    """Each card's answer, or -1 for none."""

    @property
    def count(self) -> int:
        return len(self.classes)

    @property
    def accuracy(self) -> float:
        return int(np.count_nonzero(self.answers == self.classes)) / self.count

    @property
    def wrong(self) -> Array:
        """The places in the deck of the cards that were not answered rightly."""
        return np.flatnonzero(self.answers != self.classes)

    def some_wrong(self, most: int) -> Array:
        """So many of those places, spread over the classes and in their order."""
        wrong = self.wrong[np.argsort(self.classes[self.wrong], kind="stable")]
        return wrong[np.linspace(0, len(wrong) - 1, min(len(wrong), most), dtype=int)]

    def label_of(self, answer: int) -> str | None:
        return None if answer == NO_ANSWER else self.labels[answer]

    def mistakes(self, deck: Deck) -> list[dict[str, str | None]]:
        """Each of those cards of the `deck` by name, with its label and the answer that it got."""
        return [
            {
                "card": deck.name(card),
                "label": self.labels[self.classes[card]],
                "answer": self.label_of(self.answers[card]),
            }
            for card in self.wrong.tolist()
        ]

    @property
    def unanswered(self) -> Array:
        """Per true class, the cards that were blank or got a code that no class has."""
        return np.bincount(self.classes[self.answers == NO_ANSWER], minlength=len(self.labels))

    @property
    def confusion(self) -> Array:
        """Counts of the answered cards: true class by answer."""
        size = len(self.labels)
        pairs = (self.classes * size + self.answers)[self.answers != NO_ANSWER]
        return np.bincount(pairs, minlength=size * size).reshape(size, size)

    def figures(self) -> dict[str, Any]:
        return {
            "accuracy": self.accuracy,
            "count": self.count,
            "labels": list(self.labels),
            "confusion": self.confusion.tolist(),
            "unanswered": self.unanswered.tolist(),
        }

    def __repr__(self) -> str:
        return f"<Score: {self.accuracy:.3f} of {self.count:,} cards>"


@dataclass(frozen=True, eq=False)
class MountedDeck:
    """A deck that stands ready before a machine, to be answered as often as wanted."""

    machine: Machine
    circuit: Circuit
    labels: tuple[str, ...]
    classes: Array
    blank: Array

    def score(self, add_up: AddUp | None = None) -> Score:
        answers = examine(self.machine, self.circuit, add_up).answers
        answers[self.blank] = NO_ANSWER
        return Score(self.labels, self.classes, answers)

    def accuracy(self, add_up: AddUp | None, stop: threading.Event) -> float | None:
        """The board's, if there is one. None if it is lost or stopped meanwhile."""
        score = if_measured(self.score, add_up, stop) if add_up else self.score()
        return score.accuracy if score else None
