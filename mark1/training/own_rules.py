"""A rule that a user has written: `rule(sums, targets)` returns each unit's drive."""

import math
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np

from mark1.array import Array
from mark1.compiled import stage
from mark1.errors import InputError
from mark1.hardware.units import Units
from mark1.training.rules import Pulse, Rule
from mark1.training.trainer import Trainer

OwnRule = Callable[[Array, Array], Any]

_BAD_DRIVE = "A rule must return one finite number for each unit, like `targets`."


def as_rule(own: OwnRule) -> Rule:
    """In the form of mark1's rules. It stays Python, unless its author has compiled it."""
    from numba.extending import is_jitted

    return _compiled_rule(own) if is_jitted(own) else Rule(as_asked, ask=own)


def ask(own: OwnRule, sums: Array, targets: Array, drive: Array) -> None:
    """Set the drive by a rule in plain Python, which gets copies that it is free to change."""
    asked = np.asarray(own(sums.copy(), targets.astype(np.float64)))
    if asked.shape != drive.shape or asked.dtype.kind not in "biuf":
        raise InputError(_BAD_DRIVE)
    drive[...] = asked


@stage
def as_asked(trainer: Trainer, units: Units, taps: Array, targets: Array) -> Pulse:
    """Correct by the drive that a user's rule has set."""
    for unit in range(len(targets)):
        if not math.isfinite(trainer.drive[unit]):
            raise InputError(_BAD_DRIVE)
    return units.inputs, 0


@lru_cache(maxsize=8)
def _compiled_rule(own: OwnRule) -> Rule:
    """Remembered, so that it is compiled into the loop only once."""
    from numba import njit

    @njit(_nrt=True)  # unlike a stage it may allocate, so it needs numba's runtime
    def correct(trainer: Trainer, units: Units, taps: Array, targets: Array) -> Pulse:
        asked = np.asarray(own(units.sums.copy(), targets.astype(np.float64)))
        if asked.shape != targets.shape:
            raise InputError(_BAD_DRIVE)
        for unit in range(len(targets)):
            trainer.drive[unit] = asked[unit]
        return as_asked(trainer, units, taps, targets)

    return Rule(correct, cached=False)
