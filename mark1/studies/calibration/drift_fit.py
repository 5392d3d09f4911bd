"""Finds the simplest law of drift that explains a log of readings over time."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import least_squares

from mark1.array import Array
from mark1.studies.calibration.logs import Device
from mark1.studies.calibration.scatter import bic, independent

_BOUNDS = {"power": (0, 10), "log_onset": (-21, 19), "log_decay": (-6.9, 20), "toward": (-99, 99)}


class Law(NamedTuple):
    """Here a device's causes are hours, and its readings are places from -1 to 1."""

    power: float = 0.0
    log_onset: float = 0.0
    log_decay: float = np.inf
    toward: float = 0.0

    def kept(self, hours: Array) -> Array:
        """The share of its way to `toward` that a device has still to go."""
        by_power = (1 + hours / np.exp(self.log_onset)) ** -self.power
        return by_power * np.exp(-hours / np.exp(self.log_decay))

    def path(self, device: Device) -> Array:
        """Started where that suits the device best."""
        kept = self.kept(device.causes)
        start = kept @ (device.readings - self.toward) / (kept @ kept + 1e-300)
        return self.toward + start * kept

    def residuals(self, devices: Sequence[Device]) -> Array:
        return np.concatenate([device.readings - self.path(device) for device in devices])


def fit_drift(devices: Sequence[Device], no_reading: float) -> list[Law]:
    """Each device's law. They differ in `power` alone, and only if the log shows that they do.

    Drift may lead to a weight of zero, to the place of a reading of zero, or to some other place.
    """
    hours = np.concatenate([device.causes for device in devices])
    first = np.log(hours[hours > 0].min())
    power, decay = {"power": 0.05, "log_onset": first}, {"log_decay": np.log(hours.max() / 2)}
    counts = {Law(): 0.0}
    for free in (power, decay, power | decay):
        to_zero = _improved(Law(**free), devices, [*free], first)
        to_no_reading = _improved(Law(**free, toward=no_reading), devices, [*free], first)
        counts |= {to_no_reading: len(free) + 0.5, to_zero: len(free)}
        for start in (to_no_reading, Law(**free, toward=devices[0].readings[-1])):
            counts.setdefault(_improved(start, devices, [*free, "toward"], first), len(free) + 1)
    readings = independent(min((law.residuals(devices) for law in counts), key=np.std))
    best = min(counts, key=lambda law: bic(law.residuals(devices), counts[law], readings))
    if best.power:
        own = [_improved(best, [device], ["power"], first) for device in devices]
        left = np.concatenate([law.residuals([d]) for law, d in zip(own, devices, strict=True)])
        readings = independent(left)
        if bic(left, len(own), readings) < bic(best.residuals(devices), 1, readings):
            return own
    return [best] * len(devices)


def _improved(law: Law, devices: Sequence[Device], free: list[str], first: float) -> Law:
    def trial(values: Array) -> Law:
        return law._replace(**dict(zip(free, values, strict=True)))

    def residuals(values: Array) -> Array:
        misses = trial(values).residuals(devices)
        # An onset long before the first reading leaves no trace, so none is made up.
        earlier = max(0, first - trial(values).log_onset) / 3 if "log_onset" in free else 0
        return misses * np.sqrt(1 + earlier**2 / len(misses))

    low, high = np.transpose([_BOUNDS[name] for name in free])
    values = np.clip([getattr(law, name) for name in free], low, high)
    return trial(least_squares(residuals, values, bounds=(low, high), x_scale="jac", ftol=1e-5).x)
