"""The learning rules.

A rule looks at the sums z and the targets t = ±1, and sets `trainer.drive` for each unit, in
multiples of the step η. It returns a pattern, as a rule the inputs x, and the microseconds that
the trainer itself takes. The motors then turn each pot by η × its unit's drive × its pattern, so
`drive = t` is the textbook's w += η·t·x. A rule writes to `trainer` and to nothing else.
"""

from collections.abc import Callable
from types import MappingProxyType
from typing import NamedTuple

from mark1.array import Array
from mark1.compiled import stage, summing_stage
from mark1.hardware.chance import window
from mark1.hardware.pots import Pots, travel_to
from mark1.hardware.units import Units
from mark1.training.trainer import Trainer

Pulse = tuple[Array, int]
Correct = Callable[[Trainer, Units, Array, Array], Pulse]
EpochTurn = Callable[[Trainer, Pots, float], Array]
"""The travel asked of each pot, given the step."""

_FAINT = 0.1
"""A person leaves out no knob, but needs no time for those whose input is under this."""


@stage
def classic(trainer: Trainer, units: Units, taps: Array, targets: Array) -> Pulse:
    """Correct each unit that was wrong. A sum of exactly zero is wrong for either target."""
    for unit in range(len(targets)):
        trainer.drive[unit] = targets[unit] if targets[unit] * units.sums[unit] <= 0 else 0
    return units.inputs, 0


@stage
def margin(trainer: Trainer, units: Units, taps: Array, targets: Array) -> Pulse:
    """Correct until the right answer leads by the margin: over zero, or over its nearest rival."""
    sums, drive = units.sums, trainer.drive
    if units.binary:
        for unit in range(len(targets)):
            drive[unit] = targets[unit] if targets[unit] * sums[unit] <= trainer.margin else 0
        return units.inputs, 0
    right, rival, rival_sum = 0, 0, -1e308
    for unit in range(len(targets)):
        drive[unit] = 0
        if targets[unit] > 0:
            right = unit
        elif sums[unit] > rival_sum:
            rival, rival_sum = unit, sums[unit]
    if sums[right] - rival_sum <= trainer.margin:
        drive[right], drive[rival] = 1, -1
    return units.inputs, 0


@stage
def hebb(trainer: Trainer, units: Units, taps: Array, targets: Array) -> Pulse:
    """Impose the wanted answer on every card, right or wrong: the alpha system."""
    for unit in range(len(targets)):
        trainer.drive[unit] = targets[unit]
    return units.inputs, 0


@stage
def gamma(trainer: Trainer, units: Units, taps: Array, targets: Array) -> Pulse:
    """As `hebb`, but active pots gain what the others lose, so each unit's total stays."""
    inputs, pots = units.inputs, units.signal_count + 1
    mean = inputs.dtype.type(_total(inputs) / pots)
    for pot in range(pots):
        trainer.patterns[0, pot] = inputs[pot] - mean
    hebb(trainer, units, taps, targets)
    return trainer.patterns[0], 0


@summing_stage
def _total(values: Array) -> float:
    total = values.dtype.type(0)
    for place in range(len(values)):
        total += values[place]
    return total


@stage
def batch(trainer: Trainer, units: Units, taps: Array, targets: Array) -> Pulse:
    """Note t·x for each mistake, and leave the motors still until the epoch ends."""
    for unit in range(len(targets)):
        trainer.drive[unit] = 0
        if targets[unit] * units.sums[unit] <= 0:
            for pot in range(len(units.inputs)):
                trainer.memory[unit, pot] += targets[unit] * units.inputs[pot]
    return units.inputs, 0


def turn_by_the_mistakes(trainer: Trainer, pots: Pots, step: float) -> Array:
    travel = step * trainer.memory
    trainer.memory[:] = 0
    return travel


@stage
def pairs(trainer: Trainer, units: Units, taps: Array, targets: Array) -> Pulse:
    """Correct a positive card if z < 0, and a negative one if z ≥ 0."""
    for unit in range(len(targets)):
        wrong = (units.sums[unit] >= 0) != (targets[unit] > 0)
        trainer.drive[unit] = targets[unit] if wrong else 0
    return units.inputs, 0


@stage
def averaged(trainer: Trainer, units: Units, taps: Array, targets: Array) -> Pulse:
    """As `classic`, while adding up each set of weights for as many cards as it lasted."""
    classic(trainer, units, taps, targets)
    for unit in range(len(targets)):
        if trainer.drive[unit]:
            lasted = trainer.tally[0]["cards"] - trainer.since[unit]
            trainer.since[unit] += lasted
            for pot in range(len(units.inputs)):
                trainer.memory[unit, pot] += taps[unit, pot] * lasted
    return units.inputs, 0


def turn_to_the_mean(trainer: Trainer, pots: Pots, step: float) -> Array:
    cards = trainer.tally[0]["cards"]
    mean = (trainer.memory + pots.taps * (cards - trainer.since)[:, None]) / cards
    return travel_to(pots, mean)


@stage
def hand(trainer: Trainer, units: Units, taps: Array, targets: Array) -> Pulse:
    """As `classic`, by a person: each turn is a little off, and knobs are taken one by one."""
    inputs, _ = classic(trainer, units, taps, targets)
    wrong_units = knobs = 0
    for unit in range(len(targets)):
        if trainer.drive[unit]:
            wrong_units += 1
    if wrong_units:
        noise = trainer.hand_noise.bank[window(trainer.hand_noise) :]
        real = inputs.dtype.type
        error = real(trainer.hand_error)
        for pot in range(len(inputs)):
            trainer.patterns[0, pot] = inputs[pot] + inputs[pot] * noise[pot] * error
            if abs(inputs[pot]) > real(_FAINT):
                knobs += 1
    return trainer.patterns[0], wrong_units * knobs * trainer.hand_us


class Rule(NamedTuple):
    correct: Correct
    by_class: bool = False
    """Whether the cards are drawn from each class in turn."""
    pooled: float = 0
    """For a rule that adds up a whole deck: how many steps the deck's cards share among them."""
    after_epoch: EpochTurn | None = None
    at_end: EpochTurn | None = None
    """When training ends."""
    spares_converged: bool = False
    """Whether a machine that has converged goes without `at_end`."""
    ask: Callable[[Trainer, Array, Array, Array], None] | None = None
    """A user's rule in plain Python. The timeline asks it for the drive before `correct` runs."""
    cached: bool = True
    """Whether its machine code can be stored for the next process. A user's cannot."""


RULES = MappingProxyType(
    {
        "classic": Rule(classic),
        "margin": Rule(margin),
        "hebb": Rule(hebb, pooled=1),
        "gamma": Rule(gamma, pooled=1),
        "batch": Rule(batch, pooled=10, after_epoch=turn_by_the_mistakes),
        "pairs": Rule(pairs, by_class=True),
        "averaged": Rule(averaged, at_end=turn_to_the_mean),
        "hand": Rule(hand),
    }
)
"""Rows cannot be added from outside. A rule of your own is passed as `rule=`."""

CLASSIC_OR_AVERAGED = RULES["averaged"]._replace(spares_converged=True)
"""Where classes overlap, the classic rule never settles, and its last weights are a lottery."""
