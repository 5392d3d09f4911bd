"""The scores of several machines: how they spread, and how far luck alone can carry them."""

from typing import Any

import numpy as np
from scipy.special import bdtr

from mark1.array import Array
from mark1.studies.lessons.findings import Figures

Scores = dict[Any, Array]
"""For each amount of something, such as damage, the score of every machine."""

RARELY = 1e-4
"""How often luck alone takes a count outside `luck_range`."""


def means(scores: Scores) -> dict[Any, float]:
    return {amount: float(each.mean()) for amount, each in scores.items()}


def lowest(*scores: Scores) -> float:
    return min(each.min() for by_amount in scores for each in by_amount.values())


def spread(name: str, each: Array) -> Figures:
    """Figures for something that was measured on several machines."""
    return {name: each.mean(), f"{name}_sd": each.std(ddof=1), f"{name}_by_seed": each}


def spread_rows(amount_name: str, **measured: Scores) -> list[Figures]:
    """A row of figures for each amount, with the `spread` of all that was `measured` there."""
    rows: dict[Any, Figures] = {}
    for name, scores in measured.items():
        for amount, each in scores.items():
            row = rows.setdefault(amount, {amount_name: amount})
            row.update(spread(name, each))
    return list(rows.values())


def luck_range(trials: int, chance: float) -> tuple[float, float]:
    """The lowest and highest share of successes that sampling error explains."""
    at_most = bdtr(np.arange(trials + 1), trials, chance)
    low, high = np.searchsorted(at_most, [RARELY / 2, 1 - RARELY / 2]).tolist()
    return low / trials, high / trials


def within_luck(share: float, trials: int, chance: float) -> bool:
    low, high = luck_range(trials, chance)
    return bool(low <= share <= high)
