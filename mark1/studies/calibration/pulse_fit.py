"""Finds the simplest part whose whole path explains one device's log of pulses.

One pulse may move a reading far less than the noise does, so differences say next to nothing.
"""

from dataclasses import dataclass, replace
from itertools import product

import numpy as np
from scipy.optimize import least_squares

from mark1.array import Array
from mark1.compiled import compiled, stage
from mark1.hardware.curves import follow
from mark1.studies.calibration.logs import Device
from mark1.studies.calibration.scatter import bic, independent

_EFFORT = {"x_scale": "jac", "ftol": 1e-5, "max_nfev": 50}
_USUAL_CHANGE = 1.4
"""The prior for a table: by how much its logarithm changes from end to end."""


@dataclass(frozen=True, eq=False)
class PulseFit:
    """Places run from -1 to 1, and a reading is `middle` + `half` × place."""

    device: Device
    tables: Array
    """How far a pulse moves it, at evenly spaced places: a row up, and a row down."""
    start: float
    middle: float
    half: float
    backlash: float = 0.0
    read_first: bool = False
    """Whether each reading was taken before the pulse of its row."""

    def path(self) -> Array:
        """The start, and the place after each pulse."""
        path = np.full(len(self.device.causes) + 1, self.start)
        up, down = self.tables
        compiled(_replay)(up, down, self.backlash / 2, self.device.causes, path)
        return path

    def moves(self) -> Array:
        return abs(np.diff(self.path()))

    def readings(self) -> Array:
        return self.middle + self.half * (self.path()[:-1] if self.read_first else self.path()[1:])

    def residuals(self) -> Array:
        return (self.device.readings - self.readings())[~np.isnan(self.device.readings)]

    def steps(self, places: Array) -> Array:
        entries = np.linspace(-1, 1, self.tables.shape[1])
        return np.array([np.interp(places, entries, table) for table in self.tables])

    @property
    def repeated(self) -> bool:
        """Whether it went each way twice. If not, backlash looks like a slow end of the range."""
        pulses = self.device.causes[self.device.causes != 0]
        return bool(np.count_nonzero(np.diff(pulses)) >= 3)


@stage
def _replay(up: Array, down: Array, play: float, pulses: Array, path: Array) -> None:
    """What `turn` does to a smooth pot without jitter, pulse after pulse."""
    slack = 0.0
    for row in range(len(pulses)):
        motor = slack + pulses[row]
        slack = min(max(motor, -play), play)
        path[row + 1] = min(max(follow(up, down, 1.0, path[row], motor - slack), -1.0), 1.0)


def fit_pulses(device: Device) -> PulseFit | None:
    """None if the readings do not follow the pulses, which are +1, -1 or 0."""
    low, high = np.nanquantile(device.readings, [0.02, 0.98])
    middle, half = (high + low) / 2, (high - low) / 2 or 1
    rough = _rough(device._replace(readings=(device.readings - middle) / half))
    known, count = rough.device.readings[~np.isnan(device.readings)], independent(rough.residuals())
    if bic(known - known.mean(), 0, count) <= bic(rough.residuals(), 4, count):
        return None
    ladders = [_ladder(rough)]
    delays = [replace(rough, read_first=True)]
    if rough.repeated:
        delays.append(replace(rough, backlash=1.0))
    for delayed in map(_improved, delays):
        if _score(delayed, count) < _score(rough, count):
            ladders.append(_ladder(delayed))
    # Slow noise mimics a delay or a bend, so the readings count as fewer.
    count = max(independent(ladder[-1].residuals()) for ladder in ladders)
    ladder = min(ladders, key=lambda ladder: min(_score(fit, count) for fit in ladder))
    if not rough.repeated:  # nothing tells its bends from noise, so they are followed
        count = len(known)
    best = _improved(min(ladder, key=lambda fit: _score(fit, count)))
    entries = best.tables.shape[1]
    if entries > 2 and np.ptp(best.path()) < 1.98:
        entries = 1025  # its corners will fall between the old places
    best = _respanned(best, entries)
    return replace(best, device=device, middle=middle + half * best.middle, half=half * best.half)


def _rough(device: Device) -> PulseFit:
    """The best part with two entries to a table, from starts of every speed and sign."""
    known, found = device.readings[~np.isnan(device.readings)], []
    first = np.clip(known[: 1 + len(known) // 200].mean(), -0.98, 0.98)
    for shape in np.array([[[1, 1], [1, 1]], [[2, 0.1], [0.1, 2]]]):  # hard end stops, and soft
        starts = product(np.geomspace(1 / len(device.causes), 1, 30), (1.0, -1.0))
        trials = [PulseFit(device, step * shape, sign * first, 0.0, sign) for step, sign in starts]
        found.append(_improved(min(trials, key=lambda fit: _score(fit, len(known)))))
    return min(found, key=lambda fit: _score(fit, len(known)))


def _ladder(rough: PulseFit) -> list[PulseFit]:
    """Fits with ever longer tables, until two in a row have not helped."""
    fits, count = [_improved(_respanned(rough, 1)), rough], len(rough.residuals())
    for entries in (3, 5, 9, 17):
        best = min(fits, key=lambda fit: _score(fit, count))
        if 6 * entries > count or (entries > 5 and best not in fits[-2:]):
            break
        fits.append(_improved(_respanned(fits[-1], entries)))
    return fits


def _respanned(fit: PulseFit, entries: int) -> PulseFit:
    """The same part with so many entries to a table, and its end stops at the ends of its path."""
    path = fit.path()
    middle, half = (path.max() + path.min()) / 2, np.ptp(path) / 2
    places = middle + half * np.linspace(-1, 1, entries) if entries > 1 else np.full(1, middle)
    fit = replace(fit, tables=fit.steps(places) / half, start=(fit.start - middle) / half)
    return replace(fit, middle=fit.middle + fit.half * middle, half=fit.half * half)


def _improved(fit: PulseFit) -> PulseFit:
    """The best part near this one. The less `fit` scatters, the less the prior counts."""
    count, entries = len(fit.residuals()), fit.tables.shape[1]
    blocks = np.arange(0, count, 1 + count // 2000)  # for speed, a long log is added up in these
    scatter = np.add.reduceat(fit.residuals(), blocks).std() + 1e-9

    def trial(values: Array) -> PulseFit:
        start, middle, half, backlash = values[:4]
        tables, backlash = values[4:].reshape(2, -1), backlash if fit.backlash else 0.0
        return PulseFit(fit.device, tables, start, middle, half, backlash, fit.read_first)

    def residuals(values: Array) -> Array:
        part = trial(values)
        changes = np.diff(np.log(part.tables + part.tables.mean() / 10))  # a step may be 0
        prior = changes * np.sqrt(entries - 1) / _USUAL_CHANGE
        return np.append(np.add.reduceat(part.residuals(), blocks) / scatter, prior)

    low = [-1, -np.inf, -np.inf, 0] + [0] * fit.tables.size
    high = [1, np.inf, np.inf, np.inf] + [4] * fit.tables.size
    values = np.clip([fit.start, fit.middle, fit.half, fit.backlash, *fit.tables.flat], low, high)
    return trial(least_squares(residuals, values, bounds=(low, high), **_EFFORT).x)


def _score(fit: PulseFit, readings: float) -> float:
    """An entry counts as half a parameter, since the prior holds it, and a delay as four."""
    delay = 4 if fit.backlash or fit.read_first else 0
    return bic(fit.residuals(), fit.tables.size / 2 + delay, readings)
