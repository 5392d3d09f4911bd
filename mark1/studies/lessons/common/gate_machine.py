"""A machine of three pots, with or without a rig that follows it."""

import threading
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from mark1.array import Array
from mark1.config import Config
from mark1.runs.interrupts import stop_on_interrupt
from mark1.runs.run import Run
from mark1.studies.lessons.common.points import Truth, gate_deck
from mark1.training.events import Event, Exposed, Listener, MotorsStopped

if TYPE_CHECKING:
    from mark1.rig.board import Board


class Course(NamedTuple):
    """How a gate was trained."""

    weights: list[Array]
    """At the start, and after each correction."""
    cards: list[int]
    """The card that caused each correction."""
    errors: list[int]
    """In each epoch."""
    learned: bool


class GateMachine:
    """Sets gates by hand and trains them. A `board` is kept at the same weights throughout."""

    def __init__(
        self, config: Config, seed: int, board: "Board | None" = None, pace: float | None = None
    ) -> None:
        self.config, self.seed, self.board, self.pace = config, seed, board, pace

    def set_by_hand(self, truth: Truth, weights: Sequence[float] | Array) -> Run:
        run = Run.start(gate_deck(truth), self.config, self.seed)
        run.weights = [weights]
        if self.board:
            self.board.write(run.weights)
        return run

    def lamps(self, truth: Truth, weights: Sequence[float] | Array) -> Truth:
        """What the lamp does for each setting of the switches."""
        add_up = self.board.add_up if self.board and self.board.measures else None
        score = self.set_by_hand(truth, weights).test(gate_deck(truth), add_up=add_up)
        return tuple(score.answers.tolist())

    def train(self, truth: Truth, start: Array) -> Course:
        run = self.set_by_hand(truth, start)
        stop = threading.Event()
        weights = [run.weights[0]]
        shown, cards = [], []

        def note(event: Event) -> None:
            if isinstance(event, Exposed):
                shown.append(event.card)
            elif isinstance(event, MotorsStopped):
                weights.append(run.weights[0])
                cards.append(shown[-1])

        listeners: list[Listener] = [note]
        follower = add_up = None
        if self.board:
            from mark1.rig.follower import Follower  # a lesson with no rig needs no serial port

            follower = Follower(self.board, lambda: run.weights, stop, self.pace)
            listeners.append(follower)
            add_up = follower.add_up if self.board.measures else None
        with stop_on_interrupt(stop):
            run.train(gate_deck(truth), listeners=listeners, add_up=add_up, stop=stop)
        if follower and follower.lost:
            raise follower.lost
        if stop.is_set():
            raise KeyboardInterrupt
        errors = [epoch.errors for epoch in run.curve]
        return Course(weights, cards, errors, learned=run.train_accuracy == 1)
