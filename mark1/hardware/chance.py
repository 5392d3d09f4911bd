"""Where every random number comes from: one named stream per part, all fed by the run's seed."""

import zlib
from functools import lru_cache
from typing import Any, NamedTuple, cast

import numpy as np

from mark1.array import Array
from mark1.compiled import stage

WINDOWS = 4096
"""How many different windows a bank of noise offers."""
_ANY_SEED = np.random.SeedSequence(0)


def bits(seed: int, name: str) -> np.random.PCG64:
    return np.random.PCG64(np.random.SeedSequence(seed, spawn_key=(zlib.crc32(name.encode()),)))


def copy_of(chance: np.random.Generator) -> np.random.Generator:
    """One that will make the same draws. `copy.deepcopy` takes longer than a thousand draws do."""
    twin = np.random.PCG64(_ANY_SEED)
    twin.state = cast(Any, chance.bit_generator.state)
    return np.random.Generator(twin)


def stream(seed: int, name: str) -> np.random.RandomState:
    """The draws that build a part.

    A saved run is rebuilt from its seed, and NumPy promises the same draws in every release for
    RandomState only. A part always makes all of its draws, so that switching one imperfection on
    leaves the others as they were.
    """
    return np.random.RandomState(bits(seed, name))


def pick(draws: np.random.RandomState, count: int, share: float) -> Array:
    """Marks `share` of `count` things. A larger share includes those of a smaller one."""
    lots = draws.random_sample(count)
    marked = np.zeros(count, bool)
    if share:
        marked[np.argsort(lots)[: round(share * count)]] = True
    return marked


class Noise(NamedTuple):
    """Normal noise, as a window at a random place in a bank that is drawn once per run.

    A fresh draw for each photocell would take ten times as long as the rest of a presentation.
    """

    bank: Array
    dice: Array


@lru_cache(maxsize=8)
def noise_bank(seed: int, width: int, real: np.dtype[np.floating]) -> Array:
    """Copies of a machine share it, so it is never written to."""
    bank = stream(seed, "noise").standard_normal(WINDOWS + width)
    bank -= bank.sum() / len(bank)
    return (bank / np.sqrt(np.square(bank).sum() / len(bank))).astype(real)


def new_dice(draws: np.random.RandomState) -> Array:
    return (draws.random_sample(1) * 2.0**53).astype(np.uint64)


@stage
def roll(dice: Array, sides: int) -> int:
    """A whole number from 0 to `sides` - 1, by the SplitMix64 generator."""
    # NumPy's functions wrap round at 2**64 in silence, where its operators would warn.
    mixed = np.add(dice[0], np.uint64(0x9E3779B97F4A7C15))
    dice[0] = mixed
    mixed = np.multiply(mixed ^ (mixed >> np.uint64(30)), np.uint64(0xBF58476D1CE4E5B9))
    mixed = np.multiply(mixed ^ (mixed >> np.uint64(27)), np.uint64(0x94D049BB133111EB))
    return np.int64((mixed >> np.uint64(32)) * np.uint64(sides) >> np.uint64(32))  # type: ignore[return-value]


@stage
def window(noise: Noise) -> int:
    """Where in the bank the next noise starts."""
    return roll(noise.dice, WINDOWS)


@stage
def shuffle(order: Array, dice: Array) -> None:
    for last in range(len(order) - 1, 0, -1):
        other = roll(dice, last + 1)
        order[last], order[other] = order[other], order[last]
