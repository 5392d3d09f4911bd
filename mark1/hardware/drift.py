"""Drift: left alone, a weight leaks away and wanders."""

import math
from typing import Annotated

import numpy as np
from pydantic import Field

from mark1.array import Array
from mark1.hardware.chance import stream
from mark1.hardware.pots import Pots, place
from mark1.settings import Off, Settings, setting


class DriftSettings(Settings):
    """A decay and a walk, dw = -w dt / decay + walk dB, and a power law in each pot's age."""

    decay_h: Annotated[float, Field(ge=0.001, le=1e9)] | Off = setting(
        2000.0, "Time in which a weight leaks away to 37% (1/e) of its size.", "h"
    )
    walk: float = setting(
        0.2,
        "How far a weight moves at random in an hour (standard deviation).",
        "steps/√h",
        ge=0,
        le=1e6,
    )
    power: float = setting(
        0.0,
        "Exponent of a power law: a pot that last moved a time t ago keeps (1 + t/onset)^-power "
        "of its weight. 0 is off.",
        ge=0,
        le=10,
    )
    power_spread: float = setting(
        0.0, "Standard deviation of the pots' exponents, as a share.", ge=0, le=1
    )
    onset_s: float = setting(20.0, "The age at which the power law sets in.", "s", ge=1e-6, le=1e12)
    toward: float = setting(
        0.0,
        "Where the decay and the power law lead. It may lie past an end stop.",
        "steps",
        ge=-1e9,
        le=1e9,
    )
    tick_s: float = setting(
        3600.0,
        "How often drift is applied in training. Its size is the same, but a correction restarts "
        "a pot's age only at the next tick.",
        "s",
        ge=0.001,
        le=1e9,
    )

    @property
    def on(self) -> bool:
        return self.decay_h != "off" or self.walk > 0 or self.power > 0


class Ageing:
    """What the power law knows of each pot. A pot's age is the time since it was last moved."""

    def __init__(self, settings: DriftSettings, pots: Pots, seed: int, now_us: int = 0) -> None:
        shape, self._onset_s = pots.shafts.shape, settings.onset_s
        lots = stream(seed, "power law").standard_normal(shape)
        self._powers = settings.power * np.maximum(0, 1 + settings.power_spread * lots)
        self._moved_us = np.full(shape, float(now_us))
        self._age_s = np.zeros(shape)
        self.left = pots.shafts.astype(np.float64)
        """Where drift left each shaft. One that is found elsewhere has been moved."""
        self.wander = np.zeros(shape)
        """How much of that is the walk's doing, on which the power law does not act."""

    def notice_moves(self, pots: Pots, now_us: int) -> None:
        moved = pots.shafts != self.left.astype(pots.shafts.dtype)
        self.left[moved] = pots.shafts[moved]
        self._moved_us[moved] = now_us
        self._age_s[moved] = 0
        self.wander[moved] = 0

    def grow_older(self, now_us: int) -> Array:
        """The factor by which (1 + t/t₀)^-ν has fallen since the last call, t being a pot's age."""
        before = self._onset_s + self._age_s
        self._age_s[:] = (float(now_us) - self._moved_us) / 1e6
        return ((self._onset_s + self._age_s) / before) ** -self._powers

    def memory(self) -> dict[str, Array]:
        return {
            "moved_us": self._moved_us,
            "age_s": self._age_s,
            "left": self.left,
            "wander": self.wander,
        }


def drift(
    pots: Pots,
    settings: DriftSettings,
    seconds: float,
    chance: np.random.Generator,
    ageing: Ageing | None,
    now_us: int,
) -> None:
    """Drift for a time t. The step is exact, so many short ones have the statistics of one long.

    mean     = c + (w - c) · exp(-t/τ) · (1 + t/t₀)^-ν
    variance = σ² · τ/2 · (1 - exp(-2t/τ))
    """
    t, tau, sigma, c = seconds / 3600, settings.decay_h, settings.walk, settings.toward
    if tau == "off":
        decay, spread = 1.0, sigma * math.sqrt(t)
    else:
        decay = math.exp(-t / tau)
        spread = sigma * math.sqrt(tau / 2 * -math.expm1(-2 * t / tau))
    # In double precision: over a short tick, single precision would round the decay away.
    w = pots.shafts.astype(np.float64)
    wander = spread * chance.standard_normal(w.shape)
    if ageing:
        ageing.notice_moves(pots, now_us)
        power_law = ageing.grow_older(now_us)
        w = ageing.left - (ageing.left - ageing.wander - c) * (1 - power_law)
        ageing.wander[:] = ageing.wander * decay + wander
    w = np.clip(c + (w - c) * decay + wander, -pots.limit, pots.limit)
    place(pots, w)
    if ageing:
        ageing.left[:] = w
