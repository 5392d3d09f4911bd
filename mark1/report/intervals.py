"""How sure a mean over a few seeds is."""

import math

from scipy.special import stdtrit

from mark1.array import Array


def half_interval(samples: Array) -> float:
    """Half the width of the 95% confidence interval of the mean."""
    if len(samples) < 2:
        return 0.0
    students_t = stdtrit(len(samples) - 1, 0.975)
    return float(students_t * samples.std(ddof=1) / math.sqrt(len(samples)))
