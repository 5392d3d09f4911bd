"""The threshold units, which add up the pots' currents and light the answer lamps."""

from typing import Any, Literal, NamedTuple

import numpy as np

from mark1.array import Array
from mark1.compiled import stage, summing_stage
from mark1.errors import InputError
from mark1.hardware.chance import Noise, new_dice, stream, window
from mark1.hardware.kernels import aligned, padded, sum_in_threes
from mark1.settings import Settings, setting

R_UNITS = 8
NO_ANSWER = -1


class UnitSettings(Settings):
    """Two classes share one unit, which answers +1 when its sum is above zero."""

    code: Literal["largest", "binary"] = setting(
        "largest",
        "For three classes or more. largest: one unit each, and the largest sum wins. "
        f"binary: up to {R_UNITS} R-units each answer one bit of the class's number.",
    )
    offset: float = setting(
        1.0, "Each unit's fixed error in its sum (standard deviation).", "steps", ge=0, le=1e9
    )
    noise: float = setting(
        1.0, "Random error of a sum on each card (standard deviation).", "steps", ge=0, le=1e9
    )
    bias_input: float = setting(1.0, "The constant signal that feeds the bias pot.", ge=0, le=1e9)


class Units(NamedTuple):
    targets: Array
    """The answer, +1 or -1, that is wanted of each unit: one row per class."""
    binary: bool
    offsets: Array
    noise_level: float
    noise: Noise
    inputs: Array
    """What the pots are fed: the signals, the bias input, then zeros."""
    sums: Array
    signal_count: int


def count_units(settings: UnitSettings, classes: int) -> int:
    if classes > 2 and settings.code == "largest":
        return classes
    if classes > 2**R_UNITS:
        raise InputError(
            f"{R_UNITS} R-units can name {2**R_UNITS} classes, not {classes}. "
            "Set units.code=largest."
        )
    return (classes - 1).bit_length()


def build_units(
    settings: UnitSettings, classes: int, signals: int, bank: Array, seed: int
) -> Units:
    """Units for `signals` inputs and the bias."""
    count, draws = count_units(settings, classes), stream(seed, "units")
    binary = count < classes
    label, unit = np.arange(classes)[:, None], np.arange(count)
    says_yes = (label >> unit) & 1 if binary else label == unit
    inputs = aligned((padded(signals + 1),), bank.dtype)
    inputs[signals] = settings.bias_input
    return Units(
        targets=np.where(says_yes, np.int8(1), np.int8(-1)),
        binary=binary,
        offsets=settings.offset * draws.standard_normal(count),
        noise_level=settings.noise,
        noise=Noise(bank, new_dice(draws)),
        inputs=inputs,
        sums=np.zeros(count),
        signal_count=signals,
    )


@summing_stage
def weighted_sum(taps: Array, inputs: Array) -> Any:
    """Σ tap · input, over the pots of one unit."""
    total = inputs.dtype.type(0)
    for pot in range(len(inputs)):
        total += taps[pot] * inputs[pot]
    return total


@stage
def add_up(units: Units, taps: Array) -> None:
    """z = Σ tap · input + offset + noise, for each unit."""
    summed = sum_in_threes(taps, units.inputs, units.sums)  # the same sums, sooner
    for unit in range(summed, len(taps)):
        units.sums[unit] = weighted_sum(taps[unit], units.inputs)
    start = window(units.noise) if units.noise_level else 0
    noise = units.noise.bank[start:]
    for unit in range(len(taps)):
        units.sums[unit] += units.offsets[unit] + units.noise_level * noise[unit]


@stage
def decide(units: Units) -> int:
    """The class that the sums stand for."""
    sums, answer = units.sums, 0
    if units.binary:
        for unit in range(len(sums)):
            if sums[unit] > 0:
                answer += 1 << unit
        return answer if answer < len(units.targets) else NO_ANSWER
    best = sums[0]
    for unit in range(1, len(sums)):
        answer = unit if sums[unit] > best else answer
        best = max(best, sums[unit])
    return answer


def class_scores(units: Units, sums: Array) -> Array:
    """For each card, how strongly its sums speak for each class. R-units add up, signed by bit."""
    return sums @ units.targets.T if units.binary else sums


def leads(units: Units, sums: Array) -> Array:
    """For each card, how far the best class's score is ahead of the second best."""
    scores = np.sort(class_scores(units, sums), axis=1)
    return scores[:, -1] - scores[:, -2]
