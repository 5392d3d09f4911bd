"""The weights: potentiometers, each turned by a motor of its own."""

import math
from typing import Annotated, Any, Literal, NamedTuple, Self

import numpy as np
from pydantic import Field, model_validator

from mark1.array import Array
from mark1.compiled import stage
from mark1.hardware.chance import WINDOWS, Noise, new_dice, pick, roll, stream, window
from mark1.hardware.curves import Curves, build_curves, follow_row, steps_per_move
from mark1.hardware.kernels import aligned, largest_magnitude, padded, within
from mark1.settings import Off, Settings, setting

_LONGEST_PULSE_US = 1e15
"""Exact signals can be of any size. A pulse is cut off on the clock at 30 years, not in travel."""

StepTable = Annotated[
    tuple[Annotated[float, Field(ge=0, le=1e6)], ...], Field(min_length=1, max_length=256)
]

MOTORS = np.dtype([("pulses", np.float64), ("time_us", np.float64)])
"""How often a motor has run, over all pots, and for how long any was running."""


class PotSettings(Settings):
    """A bank of motor-driven potentiometers. A motor turns a shaft; the wiper sits on a tap."""

    limit: Annotated[float, Field(ge=0.001, le=1e9)] | Off = setting(
        127.0, "How far a pot can turn each way from zero: its end stops.", "steps"
    )
    levels: Annotated[int, Field(ge=2, le=1_000_000)] | Off = setting(
        255,
        "How many values a pot can give, from end to end. An even count has none at zero.",
        "taps",
    )
    motion: Literal["smooth", "ratchet"] = setting(
        "smooth",
        "smooth: the shaft keeps a turn that is too small to reach the next tap. ratchet: a pulse "
        "moves whole taps, and takes the remainder by chance. Without taps the two are the same.",
    )
    step_up: StepTable = setting(
        (1.0,),
        "How far the wiper rises for each step of the motor, at evenly spaced places from the "
        "lower end stop to the upper. 1 is straight, and 2,0 slows down toward the upper stop.",
    )
    step_down: StepTable = setting(
        (1.0,),
        "How far the wiper falls for each step of the motor, also from the lower end stop to the "
        "upper. 1 is straight, and 0,2 slows down toward the lower stop.",
    )
    speed: float = setting(16.0, "How fast a motor turns.", "steps/s", ge=0.001, le=1e9)
    speed_spread: float = setting(
        0.05, "How much the motors differ in speed (standard deviation, as a share).", ge=0, le=1
    )
    jitter: float = setting(
        0.05, "Random error in the size of each turn (standard deviation, as a share).", ge=0, le=1
    )
    backlash: float = setting(
        0.1, "Movement that is lost when a motor changes direction.", "steps", ge=0, le=1e9
    )
    stuck: float = setting(0.0, "Share of the motors that never turn.", ge=0, le=1)
    motor_life_h: Annotated[float, Field(ge=0.001, le=1e9)] | Off = setting(
        "off", "Mean time until a motor jams for good.", "h"
    )

    @model_validator(mode="after")
    def _taps_lie_between_end_stops(self) -> Self:
        if self.limit == "off" and self.levels != "off":
            raise ValueError(
                "taps are spaced from stop to stop, so pots.levels needs a pots.limit. "
                "Give a limit, such as pots.limit=127, or set pots.levels=off."
            )
        if self.limit == "off" and len(self.step_up + self.step_down) > 2:
            raise ValueError(
                "a table of steps runs from stop to stop, so it needs a pots.limit. "
                "Give a limit, such as pots.limit=127."
            )
        return self


class Motion(NamedTuple):
    """How the wiper of a ratchet, or of a pot that is not straight, follows its motor."""

    curves: Curves
    ratchet: bool
    lots: Array
    """Even chances from 0 to 1, of which a pulse takes a window, as it does of noise."""
    travels: Array
    goals: Array
    """Room for how far each motor of a unit runs, and for where that takes its shaft."""


class Pots(NamedTuple):
    """Arrays have one row per unit, padded past the bias pot."""

    shafts: Array
    taps: Array
    slack: Array
    """Where each motor stands within its backlash."""
    speeds: Array
    """Relative to the nominal speed; 0 if the motor is stuck."""
    wear: Array
    """The steps that each motor has lately moved its shaft. `Machine.wear` has them all."""
    motors: Array
    """One record of `MOTORS`."""
    limit: Any
    spacing: Any
    """Steps from tap to tap; 0 if there are no taps."""
    middle: Any
    """0 if there is a tap at zero, and 0.5 if zero is halfway between two."""
    play: Any
    """Half the backlash."""
    jitter: float
    noise: Noise
    us_per_step: float
    motion: Motion | None
    """None if the pots are smooth and straight, which leaves all else out of the compiled code."""


def build_pots(
    settings: PotSettings, shape: tuple[int, int], bank: Array, seed: int
) -> tuple[Pots, Array]:
    """The pots, all at zero, and the time in microseconds at which each motor will jam."""
    real, draws = bank.dtype.type, stream(seed, "pots")
    size = (shape[0], padded(shape[1]))
    speeds = np.maximum(0.05, 1 + settings.speed_spread * draws.standard_normal(shape))
    speeds[pick(draws, speeds.size, settings.stuck).reshape(shape)] = 0
    limit = math.inf if settings.limit == "off" else settings.limit
    gaps = 0 if settings.levels == "off" else settings.levels - 1
    spacing = real(2 * limit / gaps if gaps else 0)
    while float(spacing * real(gaps / 2)) > limit:  # rounding must not put a tap past its stop
        spacing = np.nextafter(spacing, real(0))
    pots = Pots(
        shafts=aligned(size, real),
        taps=aligned(size, real),
        slack=aligned(size, real),
        speeds=aligned(size, real),
        wear=aligned(size, real),
        motors=np.zeros(1, MOTORS),
        limit=real(limit),
        spacing=spacing,
        middle=real(0.5 if gaps % 2 else 0),
        play=real(settings.backlash / 2),
        jitter=settings.jitter,
        noise=Noise(bank, new_dice(draws)),
        us_per_step=1e6 / settings.speed,
        motion=_motion(settings, limit, size[1], real, seed),
    )
    pots.speeds[:, : shape[1]] = speeds
    if settings.motor_life_h == "off":
        return pots, np.full(shape, math.inf)
    return pots, np.ceil(draws.standard_exponential(shape) * settings.motor_life_h * 3600e6)


def _motion(settings: PotSettings, limit: float, pots: int, real: Any, seed: int) -> Motion | None:
    ratchet = settings.motion == "ratchet" and settings.levels != "off"
    if not ratchet and set(settings.step_up + settings.step_down) == {1}:
        return None
    curves = build_curves(settings.step_up, settings.step_down, limit, pots, real)
    lots = stream(seed, "ratchet").random_sample(WINDOWS + pots).astype(real)
    return Motion(curves, ratchet, lots, aligned((pots,), real), aligned((pots,), real))


def set_by_hand(pots: Pots, shafts: Array) -> None:
    """As `place`, but a ratchet falls into the nearest tap."""
    place(pots, shafts)
    if pots.motion and pots.motion.ratchet:
        pots.shafts[:] = pots.taps


def travel_to(pots: Pots, goals: Array) -> Array:
    """The steps that motors without a flaw would need to bring the shafts to these places."""
    gaps = goals - pots.shafts
    if pots.motion is None:
        return gaps
    return gaps * steps_per_move(pots.motion.curves, float(pots.limit), pots.shafts, gaps)


def place(pots: Pots, shafts: Array) -> None:
    """Put the shafts here, as far as the end stops allow, without running the motors."""
    pots.shafts[:, : shafts.shape[1]] = np.clip(shafts, -pots.limit, pots.limit)
    pots.taps[:] = nearest_tap(pots.shafts, pots.spacing, pots.middle)


@stage
def nearest_tap(shaft: Any, spacing: Any, middle: Any) -> Any:
    """Taps lie at (n + middle) × spacing, for whole numbers n."""
    if not spacing:
        return shaft
    if not middle:
        return np.rint(shaft * np.reciprocal(spacing)) * spacing
    return (np.rint(shaft * np.reciprocal(spacing) - middle) + middle) * spacing


@stage
def turn(pots: Pots, patterns: Array, drive: Array) -> int:
    """Pulse the motors: each pot of a unit is asked to turn by the unit's drive × its pattern.

    The units share one pattern, or have a row each. All motors run at once, for
    max |drive · pattern| / speed. Returns that time in microseconds.
    """
    farthest, pulses = 0.0, 0
    largest = largest_magnitude(patterns) if patterns.ndim == 1 else np.float32(0)
    for unit in range(len(drive)):
        if not drive[unit]:
            continue
        if patterns.ndim == 1:
            pattern = patterns
        else:
            pattern = patterns[unit]
            largest = largest_magnitude(pattern)
        farthest = max(farthest, abs(drive[unit]) * largest)
        jitter = max(0.0, 1 + pots.jitter * pots.noise.bank[window(pots.noise)])
        pulse = pattern.dtype.type(drive[unit] * jitter)
        pulses += _turn_unit(pots, pots.motion, unit, pattern, pulse)
    pulse_us = int(min(farthest * pots.us_per_step + 0.5, _LONGEST_PULSE_US))
    pots.motors[0]["pulses"] += pulses
    pots.motors[0]["time_us"] += pulse_us
    return pulse_us


@stage
def _turn_unit(pots: Pots, motion: Motion | None, unit: int, pattern: Array, pulse: Any) -> Any:
    """`pulse` is the unit's drive × its jitter. Returns how many of its motors ran."""
    shafts, running = pots.shafts[unit], np.int32(0)
    for pot in range(len(pattern)):
        steps = pulse * pattern[pot] * pots.speeds[unit, pot]
        running = np.int32(running + (steps != 0))
        travel = _take_up_backlash(pots, unit, pot, steps)
        if motion is None:
            _move_shaft(pots, unit, pot, shafts[pot] + travel)
        else:
            motion.travels[pot] = travel
    if motion is not None:
        curves, ratchet, lots, travels, goals = motion
        follow_row(curves, pots.limit, shafts, travels, goals)
        if ratchet:
            _click(pots, lots[window(pots.noise) :], shafts, goals)
        for pot in range(len(pattern)):
            _move_shaft(pots, unit, pot, goals[pot])
    return running


@stage
def _take_up_backlash(pots: Pots, unit: int, pot: int, steps: Any) -> Any:
    """Returns the travel that is left of the motor's steps."""
    motor = pots.slack[unit, pot] + steps
    slack = within(motor, pots.play)
    pots.slack[unit, pot] = slack
    return motor - slack


@stage
def _move_shaft(pots: Pots, unit: int, pot: int, goal: Any) -> None:
    """The shaft turns as far as an end stop, and the wiper sits on the nearest tap."""
    shaft = within(goal, pots.limit)
    pots.wear[unit, pot] += abs(shaft - pots.shafts[unit, pot])
    pots.shafts[unit, pot] = shaft
    pots.taps[unit, pot] = nearest_tap(shaft, pots.spacing, pots.middle)


@stage
def _click(pots: Pots, lots: Array, shafts: Array, goals: Array) -> None:
    """Asked for 2.3 taps, a ratchet moves 3 of them three times in ten, and otherwise 2."""
    limit, spacing, middle = pots.limit, pots.spacing, pots.middle
    # A fresh shift makes the few lots of the bank as good as any number from 0 to 1.
    shift = shafts.dtype.type(roll(pots.noise.dice, 2**20) / 2**20)
    for pot in range(len(shafts)):
        shaft, lot = shafts[pot], lots[pot] + shift
        chance = lot - np.floor(lot)
        asked = (goals[pot] - shaft) / spacing
        whole = np.ceil(asked) if chance < asked - np.floor(asked) else np.floor(asked)
        tap = nearest_tap(shaft, spacing, middle)
        next_tap = nearest_tap(within(tap + whole * spacing, limit), spacing, middle)
        goals[pot] = next_tap + (shaft - tap) if whole else shaft  # drift is not undone
