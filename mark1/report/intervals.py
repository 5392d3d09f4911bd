"""How sure a mean over a few seeds is."""

import math

import numpy as np
from scipy.special import stdtrit

from mark1.array import Array


def half_interval(samples: Array) -> Array:
    """Half the width of the 95% confidence interval of the mean along the first axis."""
    freedom = len(samples) - 1
    if freedom < 1:
        return np.zeros(samples.shape[1:])
    students_t = stdtrit(freedom, 0.975)
    return students_t * samples.std(axis=0, ddof=1) / math.sqrt(len(samples))
