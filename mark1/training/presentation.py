"""Showing cards to the machine: the one loop that all training goes through."""

from collections.abc import Callable, Iterator
from functools import cache

from mark1.array import Array
from mark1.compiled import stage
from mark1.hardware.circuit import Circuit, expose
from mark1.hardware.kernels import deal
from mark1.hardware.pots import turn
from mark1.hardware.units import add_up, decide
from mark1.training.rules import Correct
from mark1.training.trainer import Trainer, name_class, score, take_step

EXPOSED, SUMMED, DECIDED, NAMED, STARTING, STOPPED, DONE = 1, 2, 4, 8, 16, 32, 64
"""The phases of a card, as flags. Only a correction has the motors' STARTING and STOPPED."""

Pause = tuple[int, int, int]
"""A phase, the microseconds since the loop began, and a class: the answer when DECIDED, the one
that the trainer names when NAMED, and otherwise the card's own."""


@cache
def present_by(rule: Correct) -> Callable[..., Iterator[Pause]]:
    """The loop with this rule built into it."""

    @stage
    def present(
        circuit: Circuit,
        trainer: Trainer,
        order: Array,
        labels: Array,
        stack: Array,
        exposure_us: int,
        for_us: int,
        pauses: int,
    ) -> Iterator[Pause]:
        """Show the cards in `order`, which have these `labels`, until they end or `for_us` has passed.

        It pauses at each phase whose flag is in `pauses`, and when its last card is DONE.
        """
        rows, retina, plugboard, pots, units = circuit
        elapsed_us = 0
        for place in range(len(order)):
            label = labels[place]
            row = stack[deal(rows, order, place, stack)] if len(stack) else rows[order[place]]
            elapsed_us += exposure_us
            expose(retina, plugboard, row, units.inputs)
            if pauses & EXPOSED:
                yield EXPOSED, elapsed_us, label
            add_up(units, pots.taps)
            if pauses & SUMMED:
                yield SUMMED, elapsed_us, label
            answer = decide(units)
            if pauses & DECIDED:
                yield DECIDED, elapsed_us, answer
            named = name_class(trainer, label, len(units.targets))
            targets = units.targets[named]
            score(trainer, answer == label, units.sums, targets)
            if pauses & NAMED:
                yield NAMED, elapsed_us, named
            pattern, trainer_us = rule(trainer, units, pots.taps, targets)
            if take_step(trainer):
                if pauses & STARTING:
                    yield STARTING, elapsed_us, label
                elapsed_us += trainer_us + turn(pots, pattern, trainer.drive)
                if pauses & STOPPED:
                    yield STOPPED, elapsed_us, label
            trainer.tally[0]["place"] += 1
            last = elapsed_us >= for_us or place == len(order) - 1
            if pauses & DONE or last:
                yield DONE, elapsed_us, label
            if last:
                return

    present.__name__ += f"_{rule.__name__}"  # each has a file of its own in numba's cache
    return present
