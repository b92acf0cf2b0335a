"""Means with 95% intervals."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri, stdtrit

from crisisops_lite.core.errors import InputError

_UPPER_QUANTILE = 0.975


class Estimate(NamedTuple):
    mean: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.mean:.3f} [{self.low:.3f}, {self.high:.3f}]"


def mean_interval(values: Sequence[float], quantile: float = _UPPER_QUANTILE) -> Estimate:
    """Student's t interval. One value says nothing about spread, so its interval is endless."""
    if len(values) == 0:
        raise InputError("There are no values to average.")
    mean, n = float(np.mean(values)), len(values)
    if n == 1:
        return Estimate(mean, -np.inf, np.inf)
    margin = float(stdtrit(n - 1, quantile) * np.std(values, ddof=1) / np.sqrt(n))
    return Estimate(mean, mean - margin, mean + margin)


def rate_interval(successes: int, trials: int) -> Estimate:
    """Wilson's interval, which stays honest near 0 and 1."""
    rate, z = successes / trials, float(ndtri(_UPPER_QUANTILE))
    pull = z * z / trials
    centre = (rate + pull / 2) / (1 + pull)
    margin = z * (rate * (1 - rate) / trials + pull / (4 * trials)) ** 0.5 / (1 + pull)
    return Estimate(rate, min(rate, max(0, centre - margin)), max(rate, min(1, centre + margin)))


def score_interval(scores: Sequence[float]) -> Estimate:
    """An interval within [0, 1]. Scores that are all 0 or 1 are a rate."""
    if len(scores) and set(scores) <= {0, 1}:
        return rate_interval(int(sum(scores)), len(scores))
    mean, low, high = mean_interval(scores)
    return Estimate(mean, max(0.0, low), min(1.0, high))


def paired_difference(first: Sequence[float], second: Sequence[float]) -> Estimate:
    """First less second, where both were measured on the same seeds."""
    return mean_interval([a - b for a, b in zip(first, second, strict=True)])
