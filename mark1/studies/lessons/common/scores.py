"""The scores of several machines: how they spread, and how far luck alone can carry them."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike
from scipy.special import bdtr

from mark1.array import Array
from mark1.studies.lessons.findings import Figures

Scores = Mapping[Any, Array]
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


def draw_spread(panel: Axes, scores: Scores, label: str = "", **style: Any) -> None:
    """The mean score as a line, in a band from the lowest to the highest."""
    amounts, rows = list(scores), np.array(list(scores.values()))
    style = {"marker": "o", "markersize": 4, "clip_on": False, **style}
    (line,) = panel.plot(amounts, rows.mean(axis=1), label=label, **style)
    panel.fill_between(amounts, rows.min(axis=1), rows.max(axis=1), fc=line.get_color(), alpha=0.15)


def bands(machines: int) -> str:
    """The caption for `draw_spread`."""
    return f"A line is the average of {machines} machines, in a band from the worst to the best."


def luck_range(trials: int, chance: float) -> tuple[float, float]:
    """The lowest and highest share of successes that sampling error explains."""
    at_most = bdtr(np.arange(trials + 1), trials, chance)
    low, high = np.searchsorted(at_most, [RARELY / 2, 1 - RARELY / 2]).tolist()
    return low / trials, high / trials


def within_luck(share: float, trials: int, chance: float) -> bool:
    low, high = luck_range(trials, chance)
    return bool(low <= share <= high)


def draw_expected(panel: Axes, x: ArrayLike, shares: list[float], trials: int, label: str) -> None:
    """A predicted share of successes, in the band that sampling error explains."""
    low, high = np.array([luck_range(trials, share) for share in shares]).T
    panel.plot(x, shares, color="black", label=label, clip_on=False)
    panel.fill_between(x, low, high, color="#e4e4e4", label="sampling error")
