"""Showing cards to the machine: the one loop that all training goes through."""

from collections.abc import Callable, Iterator
from functools import cache

from mark1.array import Array
from mark1.compiled import stage
from mark1.hardware.circuit import Circuit, expose
from mark1.hardware.drift import Drift, drift_after_card
from mark1.hardware.kernels import deal
from mark1.hardware.pots import turn
from mark1.hardware.units import add_up, decide
from mark1.training.own_rules import as_asked, as_asked_of_each_pot
from mark1.training.rules import Correct
from mark1.training.trainer import Trainer, name_class, score, take_step

EXPOSED, SUMMED, DECIDED, NAMED, STARTING, STOPPED, BETWEEN, DONE = range(8)
"""The phases of a card, in order. Only a correction has the motors' STARTING and STOPPED. The loop
is then BETWEEN two cards, or DONE."""

Pause = tuple[int, int, int]
"""A phase, the microseconds since the loop began, and a class: the answer when DECIDED, the one
that the trainer names when NAMED, and otherwise the card's own."""


@cache
def present_by(rule: Correct, watched: bool) -> Callable[..., Iterator[Pause]]:
    """The loop with this rule built in. It pauses for a watcher, and to ask a rule in plain Python.

    With neither it is the fast-forward: those pauses are left out of the compiled code.
    """
    asking = rule in (as_asked, as_asked_of_each_pot)

    @stage
    def present(
        circuit: Circuit,
        trainer: Trainer,
        order: Array,
        labels: Array,
        stack: Array,
        drift: Drift | None,
        began_us: float,
        exposure_us: int,
        for_us: int,
    ) -> Iterator[Pause]:
        """Show the cards in `order`, with these `labels`, until they end or `for_us` has passed.

        `drift` is given if it is too fast to be left to its process.
        """
        rows, retina, plugboard, pots, units = circuit
        elapsed_us = label = 0
        for place in range(len(order)):
            row = stack[deal(rows, order, place, stack)] if len(stack) else rows[order[place]]
            label = int(labels[place])
            before_us = elapsed_us
            elapsed_us += exposure_us
            expose(retina, plugboard, row, units.inputs)
            if watched:
                yield EXPOSED, elapsed_us, label
            add_up(units, pots.taps)
            if watched:
                yield SUMMED, elapsed_us, label
            answer = decide(units)
            if watched:
                yield DECIDED, elapsed_us, answer
            named = name_class(trainer, label, len(units.targets))
            score(trainer, answer == label, units.sums, units.targets[named])
            if asking:
                yield NAMED, elapsed_us, named
            pattern, trainer_us = rule(trainer, units, pots.taps, units.targets[named])
            if take_step(trainer):
                if watched:
                    yield STARTING, elapsed_us, label
                elapsed_us += trainer_us + turn(pots, pattern, trainer.drive)
                if watched:
                    yield STOPPED, elapsed_us, label
            if drift is not None:
                drift_after_card(pots, drift, (elapsed_us - before_us) / 1e6, began_us + elapsed_us)
            trainer.tally[0]["place"] += 1
            if elapsed_us >= for_us:
                break
            if (watched or asking) and place + 1 < len(order):
                yield BETWEEN, elapsed_us, label
        yield DONE, elapsed_us, label

    present.__name__ += f"_{rule.__name__}_{watched}"  # each has a file of its own in numba's cache
    return present
