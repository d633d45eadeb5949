"""Confidence bounds that almost never raise a false alarm."""

import numpy as np
from numpy.typing import ArrayLike
lazy from scipy.special import betainccinv, betaincinv

# The chance that one bound is wrong. A run would need a million of them to reach a false-alarm rate of 1e-6.
ALPHA = 1e-12


def clopper_pearson(events: int, runs: int, alpha: float = ALPHA) -> tuple[float, float]:
    """Bounds on an event's probability. Each is wrong with probability at most alpha."""
    low = betaincinv(events, runs - events + 1, alpha) if events > 0 else 0.0
    high = betainccinv(events + 1, runs - events, alpha) if events < runs else 1.0
    return float(low), float(high)


def mean_interval(samples: ArrayLike, low: float, high: float, alpha: float = ALPHA) -> tuple[float, float]:
    """Bounds on the expectation of independent samples in [low, high], each wrong with probability at most alpha.

    This is the empirical Bernstein bound of Maurer and Pontil (2009).
    """
    x = np.ravel(np.asarray(samples, float))
    rounding = 1e-9 * (high - low)
    if x.size < 2 or not np.all((low - rounding <= x) & (x <= high + rounding)):
        raise ValueError(f"need two or more samples, all in [{low}, {high}]")
    level = np.log(2 / alpha)
    radius = np.sqrt(2 * x.var(ddof=1) * level / x.size) + 7 * (high - low) * level / (3 * (x.size - 1))
    return max(low, float(x.mean() - radius)), min(high, float(x.mean() + radius))
