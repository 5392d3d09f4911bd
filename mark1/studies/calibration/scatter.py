"""What the scatter about a fit says: whether a richer fit is worth it, and whether it adds up."""

import math
from collections.abc import Sequence

import numpy as np
from scipy.linalg import cho_solve_banded, cholesky_banded

from mark1.array import Array


def independent(residuals: Array) -> float:
    """How many independent readings these are worth, since slow noise makes neighbours alike."""
    count = len(residuals)
    alike = np.fft.irfft(np.abs(np.fft.rfft(residuals, 2 * count)) ** 2)[:count]
    reach = 1 + 2 * alike[1 : np.argmax(alike <= 0)].sum() / (alike[0] or 1)
    return max(min(count, 30), count / reach)


def bic(residuals: Array, parameters: float, readings: float) -> float:
    """Schwarz's criterion: the less the better. Errors under 1/10,000 of the range are free."""
    return readings * math.log(np.mean(residuals**2) + 2e-4**2) + parameters * math.log(readings)


def random_walk(residuals: Sequence[Array], clocks: Sequence[Array]) -> tuple[float, float, float]:
    """How fast each device's errors add up, per √clock: the likeliest, the least and the most.

    The change from one residual to the next has the variance 2 noise² + size² × the clock's
    change, and shares one reading's noise with each neighbour. Many sizes are tried.
    """
    changes = np.concatenate([np.diff(own) for own in residuals])
    spans = np.concatenate([np.diff(own) for own in clocks])
    shared = np.concatenate([[0] + [-1] * (len(own) - 2) for own in residuals])
    sizes, deviances = [], []
    for ratio in [0, *np.geomspace(1e-7, 1e4, 150) / spans.mean()]:  # size² / noise²
        factor = cholesky_banded([shared, 2 + ratio * spans])
        noise = changes @ cho_solve_banded((factor, False), changes) / len(changes) + 1e-18
        sizes.append(math.sqrt(ratio * noise))
        deviances.append(len(changes) * math.log(noise) + 2 * np.log(factor[1]).sum())
    allowed = np.array(sizes)[np.array(deviances) < min(deviances) + 4]  # two standard errors
    return sizes[np.argmin(deviances)], allowed.min(), allowed.max()
