"""Rosenblatt's formulas for A-units whose wires go to random cells."""

from typing import NamedTuple

import numpy as np
from scipy.special import comb

from mark1.array import Array


class Wiring(NamedTuple):
    excitatory: int
    inhibitory: int
    threshold: int


def pa(wiring: Wiring, lit: float) -> float:
    """The share of A-units that a card turns on, if it lights this share of the retina."""
    return _on_for_both(wiring, lit, lost=0, gained=0)


def pc(wiring: Wiring, lit: float, lost: float, gained: float) -> float:
    """The chance that an A-unit which is on stays on for a second card.

    That card has `lost` a share of the lit cells, and `gained` a share of the dark ones.
    """
    return _on_for_both(wiring, lit, lost, gained) / pa(wiring, lit)


def _on_for_both(wiring: Wiring, lit: float, lost: float, gained: float) -> float:
    # For one kind of wire: the chance of each count of lit wires on the first card and the second.
    excited, inhibited = (
        np.array(
            [
                chance * np.convolve(_binomial(on, 1 - lost), _binomial(wires - on, gained))
                for on, chance in enumerate(_binomial(wires, lit))
            ]
        )
        for wires in (wiring.excitatory, wiring.inhibitory)
    )
    fires = np.subtract.outer(range(len(excited)), range(len(inhibited))) >= wiring.threshold
    return float(np.einsum("ef,ij,ei,fj->", excited, inhibited, fires, fires))


def _binomial(wires: int, chance: float) -> Array:
    """The probability of each number of lit wires, from 0 to all."""
    lit = np.arange(wires + 1)
    return comb(wires, lit) * float(chance) ** lit * (1.0 - chance) ** (wires - lit)
