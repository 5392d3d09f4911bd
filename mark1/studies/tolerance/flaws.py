"""The flaws that a tolerance study tries, and the values that it tries them at."""

import math
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

from mark1.config import Config
from mark1.errors import InputError

RUNGS = 257
DAY_S = 86400.0
# These three stand where a setting's key would.
UNATTENDED = "unattended_s"
RATCHET = "pots.levels_ratchet"
SOFT_STOPS = "pots.soft_stops"

_STEP_TABLES = ("pots.step_up", "pots.step_down")
_OF_A_POWER_LAW = ("drift.power_spread", "drift.onset_s", "drift.toward")
_ASSUMED_POWER = 0.05
"""Those are tried with this `drift.power` on a machine that has none, and then only after training.
In training it would cost more than the usual drop by itself."""


class Flaw(NamedTuple):
    key: str
    part: str
    name: str
    unit: str
    mild: float
    cheap: float
    """What a cheap part is assumed to have. Most are the values of the preset `worn`."""
    worst: float

    def assumes_power(self, base: Config) -> bool:
        return self.key in _OF_A_POWER_LAW and not base.drift.power

    def present(self, base: Config) -> float | None:
        """The machine's own value, or None if it does not have this flaw."""
        value = base.flat().get(self.key, 0)
        if value == "off" or self.assumes_power(base):
            return None
        return (fmean(value) if self.key in _STEP_TABLES else abs(value)) or None

    def settings(self, value: float, base: Config) -> dict[str, Any]:
        """The changes that give the machine this value. Its pots keep the bends that they have."""
        if self.key == UNATTENDED:
            return {}
        if self.key == RATCHET:
            return {"pots.levels": value, "pots.motion": "ratchet"}
        if self.key == SOFT_STOPS:
            up, down = _tilted(base.pots.step_up, -value), _tilted(base.pots.step_down, value)
            return {"pots.step_up": up, "pots.step_down": down}
        if self.key in _STEP_TABLES:
            mean = self.present(base) or 1
            return {self.key: [step / mean * value for step in base.flat()[self.key]]}
        if self.key == "drift.toward":
            value = math.copysign(value, base.drift.toward)
        if self.assumes_power(base):
            return {self.key: value, "drift.power": _ASSUMED_POWER}
        return {self.key: value}

    def ladder(self, base: Config) -> list[float]:
        """Ever worse values, from the machine's own. There are none if that is the worst."""
        start = self.present(base) or self.mild
        if (self.worst - start) * (self.worst - self.mild) <= 0:
            return []
        if self.unit == "taps":
            # An even count has no tap at zero, which is a flaw of another kind.
            odd = {int(taps) | 1 for taps in np.geomspace(start, 3, RUNGS // 4)}
            return [start, *sorted((taps for taps in odd if taps < start), reverse=True), 2]
        if self.key.endswith(("dead", "stuck")):
            # Nearly all of these may have to fail, so the steps are small near 1 as well.
            odds = np.geomspace(start / (1 - start), 1 / self.mild, RUNGS)
            values = np.append(odds[:-1] / (1 + odds[:-1]), 1)
        else:
            values = np.geomspace(start, self.worst, RUNGS)
        return [float(f"{value:.4g}") for value in values]


def _tilted(table: tuple[float, ...], tilt: float) -> list[float]:
    """Times 1 - tilt at the lower end stop, and times 1 + tilt at the upper."""
    return (np.linspace(1 - tilt, 1 + tilt, max(2, len(table))) * table).round(6).tolist()


def flaws_of(base: Config, only: tuple[str, ...] = ()) -> list[Flaw]:
    """Those whose keys begin as one in `only`. None is tried past the pots' whole travel."""
    stop = 127 if base.pots.limit == "off" else base.pots.limit
    smooth = base.pots.motion == "smooth"
    taps = "taps on a smooth shaft" if smooth else "taps on a ratchet"
    flaws = [
        Flaw("retina.gain_spread", "photocells", "unequal sensitivity", "share", 0.01, 0.25, 1),
        Flaw("retina.dark_level", "photocells", "signal with no ink", "share", 0.002, 0.05, 1),
        Flaw("retina.saturation", "photocells", "saturation", "", 0.1, 1.5, 100),
        Flaw("retina.noise", "photocells", "noise", "share", 0.003, 0.12, 10),
        Flaw("retina.lag_s", "photocells", "lag", "s", 0.01, 0.2, 100),
        Flaw("retina.dead", "photocells", "dead cells", "share", 0.005, 0.08, 1),
        Flaw("plugboard.dead", "plugboard", "dead A-units", "share", 0.005, 0.08, 1),
        Flaw("pots.limit", "pots", "travel each way", "steps", 1e6, 63, 0.01),
        Flaw("pots.levels", "pots", taps, "taps", 1025, 16, 2),
        Flaw(RATCHET, "pots", "taps on a ratchet", "taps", 1025, 16, 2),
        Flaw("pots.step_up", "pots", "size of a step up", "share", 1, 0.5, 0.01),
        Flaw("pots.step_down", "pots", "size of a step down", "share", 1, 0.5, 0.01),
        Flaw(SOFT_STOPS, "pots", "softness of the end stops", "share", 0.01, 1, 1),
        Flaw("pots.speed", "motors", "speed", "steps/s", 16, 4, 0.1),
        Flaw("pots.speed_spread", "motors", "unequal speeds", "share", 0.01, 0.3, 1),
        Flaw("pots.jitter", "motors", "uneven pulses", "share", 0.01, 0.3, 1),
        Flaw("pots.backlash", "motors", "backlash", "steps", stop / 1000, 2, 2 * stop),
        Flaw("pots.stuck", "motors", "stuck motors", "share", 0.005, 0.08, 1),
        Flaw("pots.motor_life_h", "motors", "life", "h", 1000, 1000, 0.001),
        Flaw("drift.walk", "drift", "wander in an hour", "steps", 0.1, 2, 10_000),
        Flaw("drift.decay_h", "drift", "time to leak away", "h", 10_000, 400, 0.001),
        Flaw("drift.power", "drift", "exponent of fading", "", 0.01, 0.1, 10),
        Flaw("drift.power_spread", "drift", "unequal fading", "share", 0.01, 0.3, 1),
        Flaw("drift.onset_s", "drift", "time until fading starts", "s", 20, 1, 0.001),
        Flaw("drift.toward", "drift", "fading to one side", "steps", stop / 100, stop, stop),
        Flaw(UNATTENDED, "drift", "time unattended", "s", 60, 30 * DAY_S, 50 * 365 * DAY_S),
        Flaw("units.offset", "sums", "fixed error", "steps", 0.1, 15, 100_000),
        Flaw("units.noise", "sums", "noise", "steps", 0.1, 25, 100_000),
        Flaw("training.wrong_labels", "training", "wrong labels", "share", 0.001, 0.05, 1),
        Flaw("training.start_spread", "training", "random start", "steps", stop / 100, 30, stop),
        Flaw("training.hand_error", "training", "error of a turn by hand", "share", 0.01, 0.5, 10),
    ]
    known = {flaw.key: flaw for flaw in flaws if smooth or flaw.key != RATCHET}
    for start in only:
        if not any(key.startswith(start) for key in known):
            raise InputError(f"{start!r} is not a flaw. Choose from {', '.join(known)}.")
    return [flaw for key, flaw in known.items() if not only or key.startswith(only)]
