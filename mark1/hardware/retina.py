"""The retina: a grid of cadmium sulphide photocells."""

import math
from typing import Annotated, Any, Literal, NamedTuple

import numpy as np
from pydantic import Field

from mark1.array import Array
from mark1.compiled import stage
from mark1.hardware.chance import Noise, new_dice, pick, stream, window
from mark1.hardware.kernels import aligned, aligned_copy, within
from mark1.hardware.scaling import Scaling, clipped, column_by_column, one_factor, squash
from mark1.settings import Off, Settings, setting

SETTLED = 1e-4
"""A cell that shows less than this share of the last card has settled: it is under a quantum."""

QUANTUM = 2.0**-13
"""Scaled signals are stored as 16-bit multiples of this, which puts the amplifiers' rails at ±4."""


class RetinaSettings(Settings):
    """The photocells. A fully inked cell gives a signal of 1."""

    rows: int = setting(20, "Photocells from top to bottom.", "cells", ge=1, le=128)
    columns: int = setting(20, "Photocells from left to right.", "cells", ge=1, le=128)
    exposure_s: float = setting(0.25, "How long each card is shown.", "s", ge=0.001, le=3600)
    gain_spread: float = setting(
        0.05, "How much the cells differ in sensitivity (standard deviation).", ge=0, le=1
    )
    dark_level: float = setting(
        0.01, "Mean signal with no ink. Each cell has from none to twice this.", ge=0, le=1
    )
    saturation: float = setting(
        0.3,
        "How a cell levels off with more ink: the k of (1 + k)x / (1 + k|x|). 0 is linear.",
        ge=0,
        le=100,
    )
    noise: float = setting(
        0.01, "Random error of a cell's signal on each card (standard deviation).", ge=0, le=10
    )
    lag_s: float = setting(
        0.025, "How slowly a cell follows a new card (its time constant).", "s", ge=0, le=3600
    )
    dead: float = setting(0.0, "Share of the cells that give no signal.", ge=0, le=1)
    threshold: Annotated[float, Field(ge=0, le=1)] | Off = setting(
        "off", "Makes the cells on/off: 1 above this signal, and 0 otherwise."
    )
    signals: Literal["scaled", "clipped", "one_factor", "exact"] = setting(
        "scaled",
        "How a table's numbers reach the cells. scaled: each column is centred and scaled, "
        "and its far numbers are brought in smoothly. clipped: they are cut off, and only 200 rows "
        "count. one_factor: all are divided by the largest. exact: they pass as they are, and the "
        "machine works in double precision instead of with 16-bit signals.",
    )

    @property
    def real(self) -> type[np.floating]:
        """The type that the whole machine computes in."""
        return np.float64 if self.signals == "exact" else np.float32

    def scaling_for(self, numbers: Array, pictures: bool = False) -> Scaling:
        """How a table with these training rows is fitted to the cells."""
        if self.signals == "scaled":
            return column_by_column(numbers, centred=self.threshold == "off", slips=not pictures)
        if self.signals == "clipped":
            return clipped(numbers, centred=self.threshold == "off")
        return one_factor(numbers) if self.signals == "one_factor" else Scaling()


class Response(NamedTuple):
    """What is fixed about the cells, and so is worked out once for a whole deck."""

    middle: Array
    per_reach: Array
    """1 / reach. Empty if no number is squashed."""
    centre: Array
    scale: Array
    cut: Any
    saturation: float
    gain: Array
    dark: Array
    quanta: Any
    """So many make a signal of 1."""
    rail: Any
    """The largest signal, in quanta; infinite if signals are exact."""

    def for_ink(self, kind: np.dtype[Any]) -> "Response":
        """Numbers are scaled in their own precision."""
        most = np.finfo(kind).max
        arrays = {}
        for name in ("middle", "per_reach", "centre", "scale"):
            arrays[name] = np.minimum(np.maximum(getattr(self, name), -most), most).astype(kind)
        return self._replace(**arrays)


class Retina(NamedTuple):
    """What changes from one exposure to the next."""

    quantum: Any
    carry: Any
    """exp(-T / lag_s): the share of the last card that still shows after an exposure of T."""
    glow: Array
    """The signals of the last card."""
    noise_level: Any
    noise: Noise
    threshold: Any
    """Negative if the cells are not on/off."""

    @property
    def steady(self) -> bool:
        """Whether a card always gives the same signals."""
        return not (self.carry or self.noise_level)


def build_retina(
    settings: RetinaSettings, cells: int, scaling: Scaling, bank: Array, seed: int
) -> tuple[Response, Retina, Array]:
    """The cells' fixed response, their changing state, and which of them are dead."""
    real, draws = settings.real, stream(seed, "retina")
    exact = settings.signals == "exact"
    quantum = 1.0 if exact else QUANTUM
    gain = np.maximum(0, 1 + settings.gain_spread * draws.standard_normal(cells))
    dark = 2 * settings.dark_level * draws.random_sample(cells)
    dead = pick(draws, cells, settings.dead)
    gain[dead] = dark[dead] = 0
    carry = math.exp(-settings.exposure_s / settings.lag_s) if settings.lag_s else 0
    response = Response(
        middle=np.full(cells, scaling.middle, np.float64),
        per_reach=np.empty(0) if scaling.reach is None else 1 / np.full(cells, scaling.reach),
        centre=np.full(cells, scaling.centre, np.float64),
        scale=np.full(cells, scaling.scale, np.float64),
        cut=real(scaling.cut or math.inf),
        saturation=float(settings.saturation),
        gain=gain,
        dark=aligned_copy(dark.astype(real)),
        quanta=real(1 / quantum),
        rail=real(math.inf if exact else 2**15 - 1),
    )
    retina = Retina(
        quantum=real(quantum),
        carry=real(carry if carry > SETTLED else 0),
        glow=aligned((cells,), real),
        noise_level=real(settings.noise),
        noise=Noise(bank, new_dice(draws)),
        threshold=real(-1 if settings.threshold == "off" else settings.threshold),
    )
    return response, retina, dead


@stage
def settle(response: Response, ink: Array, rows: Array, slope: Array) -> bool:
    """Fill `rows` with each card's s = gain · (1 + k)x / (1 + k|x|) + dark. `slope` is room.

    Returns False if any ink is not finite.
    """
    middle, per_reach, centre, scale, cut, k, gain, dark, quanta, rail = response
    real, finite = dark.dtype.type, True
    for cell in range(len(gain)):
        slope[cell] = gain[cell] * (1 + k)  # the same for every card
    for card in range(len(ink)):
        for cell in range(len(gain)):
            number = ink[card, cell]
            finite &= abs(number) < math.inf
            if len(per_reach):
                squashed = squash((number - middle[cell]) * per_reach[cell])
                x = real((squashed - centre[cell]) * scale[cell])
            else:
                x = within(real((number - centre[cell]) * scale[cell]), cut)
            s = slope[cell] * (x / (real(1) + real(k) * abs(x))) + dark[cell]
            rows[card, cell] = np.rint(within(s * quanta, rail)) if rail < math.inf else s
    return finite


@stage
def sense(retina: Retina, row: Array, signals: Array) -> None:
    """One exposure to a settled `row`: lag, then noise, then the threshold."""
    quantum, carry, glow, noise_level, _, threshold = retina
    start = window(retina.noise) if noise_level else 0
    noise = retina.noise.bank[start:]
    for cell in range(len(row)):
        signal = row[cell] * quantum
        if carry:
            signal += (glow[cell] - signal) * carry
            glow[cell] = signal
        if noise_level:
            signal += noise[cell] * noise_level
        signals[cell] = signal if threshold < 0 else signal > threshold
