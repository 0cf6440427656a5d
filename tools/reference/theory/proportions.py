"""Statistics and intervals for counts."""

import numpy as np
from mpmath import mp

from theory.arrays import Array, Number
from theory.distributions import beta_quantile, critical


def expected_counts(table: Array) -> Array:
    return np.outer(table.sum(axis=1), table.sum(axis=0)) / table.sum()


def pearson(table: Array, correction: float = 0) -> Number:
    expected = expected_counts(table)
    return ((abs(table - expected) - correction) ** 2 / expected).sum()


def clopper_pearson(x: int, n: int, tail: str = "0.025") -> list[Number]:
    lower = beta_quantile(mp.mpf(tail), x, n - x + 1) if x else 0
    return [lower, beta_quantile(1 - mp.mpf(tail), x + 1, n - x) if x < n else 1]


def wilson(x: int, n: int, correction: float) -> list[Number]:
    """The roots of (x - np)^2 = z^2 np(1 - p), with x moved outwards by the correction."""
    z = critical()

    def root(count: Number, side: int) -> Number:
        return (count + z**2 / 2 + side * z * mp.sqrt(count * (n - count) / n + z**2 / 4)) / (
            n + z**2
        )

    return [
        root(mp.mpf(x) - correction, -1) if x else 0,
        root(mp.mpf(x) + correction, 1) if x < n else 1,
    ]
