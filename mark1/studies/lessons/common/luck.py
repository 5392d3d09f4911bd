"""How far luck can carry a count of successes."""

import numpy as np
from scipy.special import bdtr

RARELY = 1e-4
"""How often luck alone takes a count outside `luck_range`."""


def luck_range(trials: int, chance: float) -> tuple[float, float]:
    """The lowest and highest share of successes that sampling error explains."""
    at_most = bdtr(np.arange(trials + 1), trials, chance)
    low, high = np.searchsorted(at_most, [RARELY / 2, 1 - RARELY / 2]).tolist()
    return low / trials, high / trials


def within_luck(share: float, trials: int, chance: float) -> bool:
    low, high = luck_range(trials, chance)
    return bool(low <= share <= high)
