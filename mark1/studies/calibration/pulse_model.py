"""One guess at a part, and the least squares that bring its path closer to a log of pulses."""

from dataclasses import dataclass, replace
from functools import cache
from typing import Any, Literal

import numpy as np
from scipy.sparse import csr_array

from mark1.array import Array
from mark1.compiled import compiled, stage
from mark1.hardware.curves import follow
from mark1.hardware.kernels import within
from mark1.studies.calibration.least_squares import Numbers, minimise
from mark1.studies.calibration.logs import Log

LIMIT = 127.0
"""A part is given the usual travel, so that margins, noise and rigs keep their proportions."""

_BLOCKS, _BLOCKS_A_DEVICE = 2000, 60
_USUAL_BEND = 10
"""Of a table, per travel squared, as a share of its mean. It settles what a log leaves open."""
_OWN = ("starts", "speeds", "middles", "halves")
_CURVE_ENTRIES = 17
_RANGES = dict.fromkeys(("up", "down", "play", "speeds"), (0.0, 1e4)) | {"starts": (-LIMIT, LIMIT)}


@dataclass(frozen=True, eq=False)
class Guess:
    """`speeds`, `middles` and `halves` have an entry for each device, or one that all share."""

    up: Array
    down: Array
    tie: Literal["same", "mirrored", "apart"]
    """Whether the steps down are those up, as on a track, or their mirror image, or their own."""
    play: Array
    """Half the backlash, or no entry if there is none."""
    starts: Array
    speeds: Array
    middles: Array
    """The reading at weight zero."""
    halves: Array
    """What the reading gains from there to the upper end stop."""
    rounded: bool = False
    """Whether a polynomial joins the entries of `up` and `down`, and not straight lines."""

    def tables(self) -> tuple[Array, Array]:
        """The steps up and down, as the settings give them."""
        joined = _polynomial(len(self.up)) if self.rounded else np.eye(len(self.up))
        return np.maximum(joined @ self.up, 0), np.maximum(joined @ self.down, 0)

    def free(self) -> dict[str, Array]:
        """The numbers that a fit may change."""
        names = ["up", "play", "starts", "middles", "halves"]
        names += ["down"] * (self.tie == "apart") + ["speeds"] * (len(self.speeds) > 1)
        return {name: getattr(self, name) for name in names}

    def changed(self, **changes: Any) -> "Guess":
        new = replace(self, **changes)
        if new.tie == "apart":
            return new
        return replace(new, down=new.up if new.tie == "same" else new.up[::-1].copy())

    def places(self, log: Log) -> Array:
        """The weight after each pulse of the log."""
        places, speeds = np.empty(len(log.causes)), np.resize(self.speeds, len(log.names))
        (up, down), play = self.tables(), float(self.play.sum())
        compiled(_replay)(up, down, play, self.starts, speeds, log.devices, log.causes, places)
        return places

    def readings(self, log: Log) -> Array:
        middles, halves = (
            each[log.devices] if len(each) > 1 else each for each in (self.middles, self.halves)
        )
        return middles + halves / LIMIT * self.places(log)


@cache
def _polynomial(entries: int) -> Array:
    """The matrix that turns so many evenly spaced entries into a fine table of their curve."""
    fine, few = (np.vander(np.linspace(-1, 1, n), entries) for n in (_CURVE_ENTRIES, entries))
    return fine @ np.linalg.inv(few)


@stage
def _replay(
    up: Array,
    down: Array,
    play: float,
    starts: Array,
    speeds: Array,
    devices: Array,
    pulses: Array,
    places: Array,
) -> None:
    """What `turn` does to a smooth pot without jitter, pulse after pulse."""
    place = slack = 0.0
    for row in range(len(pulses)):
        if row == 0 or devices[row] != devices[row - 1]:
            place, slack = starts[devices[row]], 0.0
        motor = slack + pulses[row] * speeds[devices[row]]
        slack = within(motor, play)
        places[row] = place = within(follow(up, down, LIMIT, place, motor - slack), LIMIT)


class Misfit:
    """How far guesses lie from a log. A long log's errors are averaged in short blocks."""

    def __init__(self, log: Log) -> None:
        self.log, rows = log, np.flatnonzero(log.known)
        size = -(-len(rows) // max(_BLOCKS, _BLOCKS_A_DEVICE * len(log.names)))
        keys = log.devices[rows] * len(rows) + np.arange(len(rows)) // size
        _, firsts, blocks, counts = np.unique(keys, True, True, True)
        self._devices = log.devices[rows[firsts]]
        shares = 1 / np.sqrt(counts * size)[blocks]
        self._average = csr_array((shares, (blocks, rows)), (len(firsts), len(log.known)))

    def residuals(self, guess: Guess) -> Array:
        return self._average @ (guess.readings(self.log) - self.log.readings)

    def improved(self, guess: Guess) -> Guess:
        """The best guess near this one that has as many free numbers."""
        scatter = self.residuals(guess).std() + 1e-9

        def errors(numbers: Numbers) -> Array:
            trial = guess.changed(**numbers)
            return np.concatenate([self.residuals(trial) / scatter, *_doubts(trial)])

        bends = np.full(sum(map(len, _doubts(guess)[:2])), -1)
        owners = np.concatenate([self._devices, bends, range(len(guess.speeds))])
        return guess.changed(**minimise(errors, guess.free(), _RANGES, own=_OWN, owners=owners))


def _doubts(guess: Guess) -> list[Array]:
    """Errors that are added to the log's: for sharp bends in a table, and for odd speeds."""
    usual = (guess.up.mean() + guess.down.mean()) / 2 * _USUAL_BEND + 1e-12
    gaps = len(guess.up) - 1
    return [*(np.diff(t, 2) * gaps**1.5 / usual for t in (guess.up, guess.down)), guess.speeds - 1]
