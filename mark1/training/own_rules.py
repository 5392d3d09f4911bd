"""A rule that a user has written.

`rule(sums, targets)` returns each unit's drive. `rule(sums, targets, inputs)` may instead return
the turn of each pot. Both are in multiples of the step.
"""

import inspect
import math
from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any

import numpy as np

from mark1.array import Array
from mark1.compiled import stage
from mark1.errors import InputError
from mark1.hardware.units import Units
from mark1.training.rules import Pulse, Rule
from mark1.training.trainer import Trainer

OwnRule = Callable[..., Any]

_BAD_DRIVE = (
    "A rule must return one finite number for each unit, like `targets`. If it takes `inputs` "
    "too, it may return one for each pot, like the weights."
)


def as_rule(own: OwnRule) -> Rule:
    """In the form of mark1's rules. It stays Python, unless its author has compiled it."""
    from numba.extending import is_jitted

    if is_jitted(own):
        return _compiled_rule(own)
    if _takes_inputs(own):
        return Rule(as_asked_of_each_pot, ask=partial(_ask_with_inputs, own))
    return Rule(as_asked, ask=partial(_ask, own))


def _takes_inputs(own: OwnRule) -> bool:
    """A third argument that has a default and another name is the rule's own business."""
    try:
        third = list(inspect.signature(own).parameters.values())[2]
    except (IndexError, ValueError):  # a built-in function may have no signature
        return False
    positional = third.kind in (third.POSITIONAL_ONLY, third.POSITIONAL_OR_KEYWORD)
    return positional and (third.name == "inputs" or third.default is third.empty)


# A rule gets copies, which it is free to change.


def _ask(own: OwnRule, trainer: Trainer, sums: Array, targets: Array, inputs: Array) -> None:
    asked = np.asarray(own(sums.copy(), targets.astype(np.float64)))
    if asked.shape != sums.shape or asked.dtype.kind not in "biuf":
        raise InputError(_BAD_DRIVE)
    trainer.drive[...] = asked


def _ask_with_inputs(
    own: OwnRule, trainer: Trainer, sums: Array, targets: Array, inputs: Array
) -> None:
    asked = np.asarray(own(sums.copy(), targets.astype(np.float64), inputs.astype(np.float64)))
    patterns = trainer.patterns[:, : len(inputs)]
    if asked.shape not in (sums.shape, patterns.shape) or asked.dtype.kind not in "biuf":
        raise InputError(_BAD_DRIVE)
    trainer.drive[...] = asked if asked.ndim == 1 else 1
    patterns[...] = inputs if asked.ndim == 1 else asked


@stage
def as_asked(trainer: Trainer, units: Units, taps: Array, targets: Array) -> Pulse:
    """Correct by the drive that a user's rule has set."""
    for unit in range(len(targets)):
        if not math.isfinite(trainer.drive[unit]):
            raise InputError(_BAD_DRIVE)
    return units.inputs, 0


@stage
def as_asked_of_each_pot(trainer: Trainer, units: Units, taps: Array, targets: Array) -> Pulse:
    """Correct by the drive and the patterns that a user's rule has set."""
    as_asked(trainer, units, taps, targets)
    for unit in range(len(targets)):
        finite, turning = True, False
        for pot in range(len(units.inputs)):
            finite &= abs(trainer.patterns[unit, pot]) < math.inf
            turning |= trainer.patterns[unit, pot] != 0
        if not finite:
            raise InputError(_BAD_DRIVE)
        if not turning:
            trainer.drive[unit] = 0
    return trainer.patterns, 0


@lru_cache(maxsize=8)
def _compiled_rule(own: OwnRule) -> Rule:
    """Remembered, so that it is compiled into the loop only once."""
    from numba import njit

    takes_inputs = _takes_inputs(own)

    @njit(_nrt=True)  # unlike a stage it may allocate, so it needs numba's runtime
    def correct(trainer: Trainer, units: Units, taps: Array, targets: Array) -> Pulse:
        sums, wanted = units.sums.copy(), targets.astype(np.float64)
        if takes_inputs:
            asked = own(sums, wanted, units.inputs[: units.signal_count + 1].astype(np.float64))
        else:
            asked = own(sums, wanted)
        return _as_returned(trainer, units, taps, targets, np.asarray(asked))

    return Rule(correct, cached=False)


@stage
def _as_returned(
    trainer: Trainer, units: Units, taps: Array, targets: Array, asked: Array
) -> Pulse:
    """What `_ask` and `_ask_with_inputs` do, for a compiled rule."""
    if asked.ndim == 1:
        if len(asked) != len(targets):
            raise InputError(_BAD_DRIVE)
        for unit in range(len(targets)):
            trainer.drive[unit] = asked[unit]
        return as_asked(trainer, units, taps, targets)
    if asked.shape != (len(targets), units.signal_count + 1):
        raise InputError(_BAD_DRIVE)
    for unit in range(len(targets)):
        trainer.drive[unit] = 1
        for pot in range(asked.shape[1]):
            trainer.patterns[unit, pot] = asked[unit, pot]
    return as_asked_of_each_pot(trainer, units, taps, targets)
