"""Testing a machine on labelled cards."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from mark1.array import Array
from mark1.cards import Deck
from mark1.hardware.circuit import Circuit
from mark1.hardware.inference import AddUp, cell_signals, examine
from mark1.hardware.machine import Machine
from mark1.hardware.units import NO_ANSWER
from mark1.rig.errors import UnansweredError
from mark1.runs.holding_out import CardKind

_WAITS = ("1 hour", "1 day", "1 week")
_MISSES_SHOWN = 24
_CELLS_SHOWN = 128 * 128


def guess_accuracy(class_sizes: Array) -> float:
    """What always answering with the largest class would get."""
    return int(class_sizes.max()) / int(class_sizes.sum())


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
    def guess_accuracy(self) -> float:
        return guess_accuracy(np.bincount(self.classes))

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
            "guess_accuracy": self.guess_accuracy,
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
        scores = scores_on_board([self], add_up, stop) if add_up else [self.score()]
        return scores[0].accuracy if scores else None


def scores_on_board(
    decks: list[MountedDeck], add_up: AddUp | None, stop: threading.Event
) -> list[Score] | None:
    """None with no board, or if it is lost or stopped meanwhile."""
    if add_up is None or stop.is_set():
        return None
    try:
        return [deck.score(board_only(add_up, stop)) for deck in decks]
    except UnansweredError:
        return None


def board_only(add_up: AddUp | None, stop: threading.Event | None = None) -> AddUp | None:
    """`add_up` for figures that will be called a board's. It raises if the board is not there."""
    if add_up is None:
        return None

    def checked(inputs: Array) -> Array:
        sums = add_up(inputs)
        if sums is None or (stop and stop.is_set()):
            raise UnansweredError("The rig did not answer every card. Connect it, and try again.")
        return sums

    return checked


@dataclass(frozen=True)
class Miss:
    """A card that was answered wrongly."""

    name: str
    label: str
    answer: str | None
    cells: list[float]
    """The card as the retina saw it."""


@dataclass(frozen=True)
class Breakdown:
    """A closer look at a machine's answers than their accuracy."""

    cards: CardKind
    confusion: list[list[int]]
    unanswered: list[int]
    misses: list[Miss]
    """A few of each class."""
    drift: dict[str, float]
    """Accuracy now, and after standing for each time."""
    usual_lead: float | None = None
    """The median lead of its answers to the training cards."""

    @property
    def class_sizes(self) -> Array:
        return np.sum(self.confusion, axis=1) + self.unanswered


def break_down(
    machine: Machine,
    deck: Deck,
    ink: Array,
    score_after: Callable[[str], Score],
    *,
    kind: CardKind,
    usual_lead: float | None,
    measured: Score | None = None,
) -> Breakdown:
    """A board's `measured` answers take the place of the simulated pots', which alone can drift."""
    score, drift = measured or score_after("0"), {}
    if not measured:
        drift = {"now": score.accuracy} | {wait: score_after(wait).accuracy for wait in _WAITS}
    shown = score.some_wrong(_MISSES_SHOWN)
    misses = [
        Miss(
            name=deck.name(card),
            label=score.labels[score.classes[card]],
            answer=score.label_of(score.answers[card]),
            cells=cells.astype(float).round(2).tolist() if len(cells) <= _CELLS_SHOWN else [],
        )
        for card, cells in zip(shown.tolist(), cell_signals(machine, ink[shown]), strict=True)
    ]
    confusion, unanswered = score.confusion.tolist(), score.unanswered.tolist()
    return Breakdown(kind, confusion, unanswered, misses, drift, usual_lead)
