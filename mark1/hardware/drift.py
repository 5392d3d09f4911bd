"""Drift: left alone, a weight leaks away and wanders."""

import math
from typing import Annotated, Literal, NamedTuple

import numpy as np
from pydantic import Field

from mark1.array import Array
from mark1.compiled import stage
from mark1.hardware.chance import roll, stream, window
from mark1.hardware.kernels import lower_near_one, within
from mark1.hardware.pots import Pots, nearest_tap
from mark1.settings import Off, Settings, setting

_MOST_DECAY = 1 / 64
"""The share of a weight that may leak away in one tick."""
_FEWEST_CARDS = 100
"""A tick that is shorter than so many cards would be slower than drift after every card."""
_MOST_WALK, _MOST_STEPS = 1 / 8, 256
"""One step of a wait walks this share of `pots.limit`. So many steps forget the weights."""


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
    tick_s: Annotated[float, Field(ge=0.001, le=1e9)] | Literal["auto"] = setting(
        "auto",
        "How often drift is applied in training. auto gives the result of drift after every card. "
        "A longer time is quicker, but can change the result.",
        "s",
    )

    @property
    def on(self) -> bool:
        return self.decay_h != "off" or self.walk > 0 or self.power > 0


class Ageing(NamedTuple):
    """What the power law knows of each pot. A pot's age is the time since it was last moved."""

    onset_s: float
    powers: Array
    moved_us: Array
    age_s: Array
    """At the last drift."""
    left: Array
    """Where drift left each shaft. One that is found elsewhere has been moved."""
    wander: Array
    """How much of that is the walk's doing, on which the power law does not act."""
    kept: Array
    """Room for the share of its weight that each pot of a unit keeps."""


class Drift(NamedTuple):
    decay_h: float
    """Infinite if there is no decay."""
    walk: float
    toward: float
    lots: Array
    """Room for a normally distributed number for each pot."""
    ageing: Ageing | None


def build_drift(settings: DriftSettings, pots: Pots, seed: int, now_us: int = 0) -> Drift:
    """For pots that have just been set."""
    shape, ageing = pots.shafts.shape, None
    if settings.power:
        spread = settings.power_spread * stream(seed, "power law").standard_normal(shape)
        ageing = Ageing(
            onset_s=settings.onset_s,
            powers=settings.power * np.maximum(0, 1 + spread),
            moved_us=np.full(shape, float(now_us)),
            age_s=np.zeros(shape),
            left=pots.shafts.astype(np.float64),
            wander=np.zeros(shape),
            kept=np.zeros(shape[1]),
        )
    decay_h = math.inf if settings.decay_h == "off" else settings.decay_h
    return Drift(decay_h, settings.walk, settings.toward, np.zeros(shape), ageing)


def tick_for(settings: DriftSettings, step: float, limit: float, exposure_s: float) -> float:
    """The seconds from one drift to the next in training, or 0 for drift after every card.

    A tick of `auto` moves a pot by a small part of a correction, or of its travel if that is less.
    """
    if settings.tick_s != "auto":
        return settings.tick_s
    if settings.power:  # each correction starts it anew, so no tick is short enough
        return 0
    small = min(step, limit / 4) / 4
    hours = (small / max(settings.walk, 1e-9)) ** 2
    if settings.decay_h != "off":
        share = small / max(abs(settings.toward), small / _MOST_DECAY)
        hours = min(hours, share * settings.decay_h)
    return min(hours, 1) * 3600 if hours * 3600 >= _FEWEST_CARDS * exposure_s else 0


def count_steps(law: Drift, seconds: float, limit: float) -> int:
    """The steps that a wait needs. One is exact, unless the walk runs into the end stops."""
    _, spread = decay_and_spread(law, seconds)
    if spread <= limit * _MOST_WALK:
        return 1
    walked = law.walk**2 * seconds / 3600
    return min(math.ceil(walked / (limit * _MOST_WALK) ** 2), _MOST_STEPS)


@stage
def decay_and_spread(law: Drift, seconds: float) -> tuple[float, float]:
    """exp(-t/τ), and the square root of the variance σ² · τ/2 · (1 - exp(-2t/τ))."""
    t, tau, sigma = seconds / 3600, law.decay_h, law.walk
    if tau == math.inf:
        return 1.0, sigma * math.sqrt(t)
    return math.exp(-t / tau), sigma * math.sqrt(tau / 2 * -math.expm1(-2 * t / tau))


@stage
def drift(pots: Pots, law: Drift, ageing: Ageing | None, seconds: float, now_us: float) -> None:
    """Drift for a time t, with the `lots` that have been drawn.

    mean = c + (w - c) · exp(-t/τ) · (1 + t/t₀)^-ν
    """
    decay, spread = decay_and_spread(law, seconds)
    c, real = law.toward, pots.shafts.dtype.type
    for unit in range(len(pots.shafts)):
        if ageing is not None:
            notice_moves(ageing, pots.shafts, unit, now_us)
            _grow_older(ageing, unit, now_us)
        for pot in range(pots.shafts.shape[1]):
            # In double precision: over a short tick, single precision would round the decay away.
            w, wander = np.float64(pots.shafts[unit, pot]), spread * law.lots[unit, pot]
            if ageing is not None:
                w, wandered = ageing.left[unit, pot], ageing.wander[unit, pot]
                w -= (w - wandered - c) * (1 - ageing.kept[pot])
                ageing.wander[unit, pot] = wandered * decay + wander
            w = within(c + (w - c) * decay + wander, np.float64(pots.limit))
            if ageing is not None:
                ageing.left[unit, pot] = w
            pots.shafts[unit, pot] = real(w)
            pots.taps[unit, pot] = nearest_tap(real(w), pots.spacing, pots.middle)


@stage
def drift_after_card(pots: Pots, law: Drift, seconds: float, now_us: float) -> None:
    """As the photocells do, it takes its lots from the bank of noise, which is quick."""
    for unit in range(len(law.lots) if law.walk else 0):
        noise = pots.noise.bank[window(pots.noise) :]
        sign = 2 * roll(pots.noise.dice, 2) - 1  # or a pot's share of the bank would add up
        for pot in range(law.lots.shape[1]):
            law.lots[unit, pot] = sign * noise[pot]
    drift(pots, law, law.ageing, seconds, now_us)


@stage
def notice_moves(ageing: Ageing, shafts: Array, unit: int, now_us: float) -> None:
    """A pot that is not where drift left it has been moved, and is young again."""
    for pot in range(shafts.shape[1]):
        if shafts[unit, pot] != shafts.dtype.type(ageing.left[unit, pot]):
            ageing.left[unit, pot] = shafts[unit, pot]
            ageing.moved_us[unit, pot] = now_us
            ageing.age_s[unit, pot] = 0
            ageing.wander[unit, pot] = 0


@stage
def _grow_older(ageing: Ageing, unit: int, now_us: float) -> None:
    """The factor by which (1 + t/t₀)^-ν has fallen since the last drift, t being a pot's age."""
    onset_s, kept = ageing.onset_s, ageing.kept
    for pot in range(len(kept)):
        age_s = (now_us - ageing.moved_us[unit, pot]) / 1e6
        kept[pot] = (onset_s + age_s) / (onset_s + ageing.age_s[unit, pot])
        ageing.age_s[unit, pot] = age_s
    if not lower_near_one(kept, ageing.powers[unit]):  # the same, sooner
        for pot in range(len(kept)):
            kept[pot] **= -ageing.powers[unit, pot]
