"""What the fits of all the devices say about each setting, and what they leave open."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.stats import hmean

from mark1.durations import in_words
from mark1.hardware.drift import DriftSettings
from mark1.hardware.pots import PotSettings
from mark1.studies.calibration.drift_fit import Law
from mark1.studies.calibration.logs import Device
from mark1.studies.calibration.pulse_fit import PulseFit
from mark1.studies.calibration.scatter import independent, random_walk
from mark1.training.settings import TrainingSettings

LIMIT = 127.0
"""A part is given the usual travel, so that margins, noise and rigs keep their proportions."""


class Fitted(NamedTuple):
    value: Any
    doubt: str = ""
    """Why the logs do not resolve it, and what is assumed in its place."""


def pot_settings(fits: Sequence[PulseFit], stuck: int) -> dict[str, Fitted]:
    """All that a pot's answer to a pulse depends on, so that they fit on any preset."""
    # A device's pace is its usual step in the middle. An abrupt direction hardly counts.
    paces = hmean([np.median(fit.steps(np.linspace(-0.5, 0.5, 50)), axis=1) for fit in fits], 1)
    places = np.linspace(-1, 1, min(33, max(fit.tables.shape[1] for fit in fits)))
    shape = np.mean([fit.steps(places) / pace for fit, pace in zip(fits, paces, strict=True)], 0)
    idle = [np.mean(fit.moves() < pace / 10) for fit, pace in zip(fits, paces, strict=True)]
    if min(idle) < 0.05:  # some never came to an end, so their ranges tell of their speeds
        halves = np.abs([fit.half for fit in fits])
        paces *= halves / np.median(halves)
    up, down = LIMIT * shape * paces.mean()
    pulses = np.clip(2 / paces.mean(), 1, 1e5)  # from end to end, at the pace of the middle
    spread = Fitted(0.0, "one device cannot show how devices differ. They are taken to be alike.")
    if len(fits) > 1:
        spread = Fitted(min(paces.std(ddof=1) / paces.mean(), 1.0))
    return {
        "pots.limit": Fitted(LIMIT),
        "pots.levels": Fitted(round(pulses) + 1),
        "pots.motion": Fitted("ratchet"),
        "pots.step_up": Fitted(up, _doubt_in_table(fits, 1)),
        "pots.step_down": Fitted(down, _doubt_in_table(fits, -1)),
        "pots.backlash": _backlash(fits),
        "pots.jitter": _jitter(fits),
        "pots.speed_spread": spread,
        "pots.stuck": Fitted(stuck / (stuck + len(fits))),
        "training.step": Fitted(float(f"{TrainingSettings().step * pulses / (2 * LIMIT):.2g}")),
    }


def _doubt_in_table(fits: Sequence[PulseFit], sign: int) -> str:
    moves = [np.c_[fit.path()[:-1], fit.path()[1:]][fit.device.causes == sign] for fit in fits]
    lows, highs = np.sort(np.concatenate(moves)).T
    jump = (highs - lows).max() / 2
    seen = np.mean([((lows <= at) & (at <= highs)).any() for at in np.linspace(-0.99, 0.99, 100)])
    if jump > 0.25:
        return (
            f"one pulse crosses {jump:.0%} of the range, so the log shows nothing of the way "
            "between. If the part has states there, log weaker pulses."
        )
    if seen < 0.85:
        return f"these pulses crossed only {seen:.0%} of the range. Log them from end to end."
    left = fits[0].residuals()
    if len(fits) == 1 and not fits[0].repeated and independent(left) < len(left) / 5:
        return "the noise is slow, so a bend may be noise. Log each way twice or more."
    return ""


def _backlash(fits: Sequence[PulseFit]) -> Fitted:
    backlash = float(np.median([fit.backlash for fit in fits]))
    if not any(fit.repeated for fit in fits):
        return Fitted(0.0, "that takes three changes of direction. None is assumed.")
    if not backlash and all(f.residuals().std() > abs(f.half) * f.moves().mean() for f in fits):
        return Fitted(0.0, "the noise may hide a delay of a pulse or more. None is assumed.")
    return Fitted(backlash)


def _jitter(fits: Sequence[PulseFit]) -> Fitted:
    clocks = [np.cumsum(fit.moves() ** 2)[~np.isnan(fit.device.readings)] for fit in fits]
    best, least, most = random_walk([fit.residuals() / fit.half for fit in fits], clocks)
    usual = PotSettings().jitter
    allowed = f"the noise allows anything from {least:.2f} to {min(most, 1):.2f}."
    if best > 1:
        allowed = "the readings wander more than a pulse moves them, which is taken for noise."
    if best > 1 or (not least and most > usual):
        return Fitted(usual, f"{allowed} The default of {usual:g} is assumed.")
    wide = most - least > max(best, usual)
    return Fitted(round(best, 2), f"{allowed} The likeliest is used." if wide else "")


def drift_settings(devices: Sequence[Device], laws: Sequence[Law]) -> dict[str, Fitted]:
    paths = [law.path(device) for law, device in zip(laws, devices, strict=True)]
    law, hours = laws[0], max(device.causes[-1] for device in devices)
    # A device's exponent counts as the device has far to go.
    powers, weights = [law.power for law in laws], [(p[0] - law.toward) ** 2 + 1e-12 for p in paths]
    power = np.average(powers, weights=weights)
    spread = np.sqrt(np.cov(powers, aweights=weights)) / power if np.ptp(powers) else 0.0
    decay = Fitted("off" if law.log_decay == np.inf else np.exp(law.log_decay))
    span, gone, doubt = in_words(hours * 3600), 1 - law._replace(power=power).kept(hours), ""
    if not gone:
        decay = Fitted("off", f"no drift shows in {span}, but a slower one may. None is assumed.")
    elif gone < 0.8:
        way = f"only {100 * gone:.2g}% of the way there"
        doubt = f"the log ends after {span}, {way}. All later drift is extrapolated."
    left = [LIMIT * (d.readings - p) for d, p in zip(devices, paths, strict=True)]
    best, least, most = random_walk(left, [device.causes for device in devices])
    hidden = Fitted(0.0, f"the noise would hide one of up to {most:.2g}. None is assumed.")
    onset_s = np.exp(law.log_onset) * 3600 if power else DriftSettings().onset_s
    return {
        "drift.power": Fitted(power),
        "drift.power_spread": Fitted(min(spread, 1.0)),
        "drift.onset_s": Fitted(onset_s),
        "drift.decay_h": decay,
        "drift.toward": Fitted(LIMIT * law.toward, doubt),
        "drift.walk": Fitted(min(best, 1e6)) if least else hidden,
    }
