"""The plugboard and its A-units: fixed threshold units between the photocells and the pots."""

from typing import Literal, NamedTuple

import numpy as np

from mark1.array import Array
from mark1.compiled import stage
from mark1.hardware.chance import pick, stream
from mark1.settings import Settings, setting


class PlugboardSettings(Settings):
    """An A-unit is on when its excitatory inputs less its inhibitory ones reach the threshold."""

    a_units: int = setting(0, "A-units. With 0, the cells feed the pots directly.", ge=0, le=65536)
    excitatory: int = setting(3, "Wires that add a cell's signal, per A-unit.", ge=1, le=100)
    inhibitory: int = setting(5, "Wires that subtract a cell's signal, per A-unit.", ge=0, le=100)
    threshold: float = setting(
        1.0,
        "An A-unit is on when the total of its wires reaches this.",
        "lit cells",
        ge=-100,
        le=100,
    )
    wiring: Literal["random", "local"] = setting(
        "local", "random: wires go anywhere. local: each A-unit's wires go near one spot."
    )
    reach: float = setting(
        1.5, "How far local wires go from their spot (standard deviation).", "cells", gt=0, le=1000
    )
    dead: float = setting(0.0, "Share of the A-units that never come on.", ge=0, le=1)


class Plugboard(NamedTuple):
    wires: Array
    """For each A-unit, the cells that it is wired to: the excitatory ones first."""
    excitatory: int
    thresholds: Array
    """Infinite for a dead A-unit."""
    cells: Array
    """The photocells' signals."""


def build_plugboard(
    settings: PlugboardSettings,
    shape: tuple[int, int],
    real: type[np.floating],
    seed: int,
    wiring_seed: int,
) -> Plugboard | None:
    if not settings.a_units:
        return None
    dead = pick(stream(seed, "plugboard"), settings.a_units, settings.dead)
    return Plugboard(
        wires=_wire(settings, shape, wiring_seed),
        excitatory=settings.excitatory,
        thresholds=np.where(dead, np.inf, settings.threshold).astype(real),
        cells=np.zeros(shape[0] * shape[1], real),
    )


def _wire(settings: PlugboardSettings, shape: tuple[int, int], seed: int) -> Array:
    count, wires = settings.a_units, settings.excitatory + settings.inhibitory
    draws = stream(seed, "plugboard")
    draws.random_sample(count)  # these chose the dead A-units
    if settings.wiring == "random":
        places = draws.random_sample((count, wires, 2)) * shape
    else:
        spots = draws.random_sample((count, 1, 2)) * shape
        places = spots + settings.reach * draws.standard_normal((count, wires, 2))
    cells = np.clip(places, 0, np.subtract(shape, 1)).astype(np.uint32)
    return cells[..., 0] * np.uint32(shape[1]) + cells[..., 1]


@stage
def associate(plugboard: Plugboard, lamps: Array) -> None:
    """Which A-units are on."""
    wires, excitatory, thresholds, cells = plugboard
    for unit in range(len(wires)):
        balance = cells.dtype.type(0)
        for cell in wires[unit, :excitatory]:
            balance += cells[cell]
        for cell in wires[unit, excitatory:]:
            balance -= cells[cell]
        lamps[unit] = balance >= thresholds[unit]
