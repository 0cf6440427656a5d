"""Ranks, and the exact distributions of rank statistics, by counting."""

from collections import Counter
from collections.abc import Iterable

from mpmath import mp

from theory.arrays import Array, Number, array, variance


def midranks(x: Array) -> Array:
    return array(sum(v < u for v in x) + mp.mpf(sum(v == u for v in x) + 1) / 2 for u in x)


def tie_sizes(x: Iterable) -> list[int]:
    return list(Counter(x).values())


def _shares(counts: Counter) -> Array:
    return array(counts[value] for value in range(max(counts) + 1)) / counts.total()


def signed_rank_pmf(n: int) -> Array:
    counts = Counter({0: 1})
    for rank in range(1, n + 1):
        counts += Counter({total + rank: ways for total, ways in counts.items()})
    return _shares(counts)


def rank_sum_pmf(m: int, n: int) -> Array:
    """Of the number of pairs in which the first sample is higher."""
    by_size = [Counter({0: 1})] + [Counter() for _ in range(m)]
    for rank in range(1, m + n + 1):
        for size in range(m, 0, -1):
            by_size[size].update(
                {total + rank - size: ways for total, ways in by_size[size - 1].items()}
            )
    return _shares(by_size[m])


def inversions_pmf(n: int) -> Array:
    counts = Counter({0: 1})
    for size in range(2, n + 1):
        counts = sum(
            (Counter({t + k: w for t, w in counts.items()}) for k in range(size)), Counter()
        )
    return _shares(counts)


def lower_quantile(pmf: Array, p: Number) -> int:
    return next(k for k in range(len(pmf)) if mp.fsum(pmf[: k + 1]) >= p)


def doubled_tail(pmf: Array, observed: Number) -> Number:
    k = int(observed)
    return min(1, 2 * mp.fsum(pmf[: k + 1]), 2 * mp.fsum(pmf[k:]))


def pairs_won(x: Array, y: Array) -> Number:
    """The statistic of Mann and Whitney, in which a tie counts a half."""
    return mp.fsum((u > v) + (u == v) / 2 for u in x for v in y)


def corrected(difference: Number, correction: float = 0.5) -> Number:
    return difference - mp.sign(difference) * correction


def rank_sum_z(x: Array, y: Array, correction: float = 0.5) -> Number:
    """Its variance is that of a sample drawn from the midranks without replacement."""
    m, n = len(x), len(y)
    spread = variance(midranks(array([*x, *y]))) * m * n / (m + n)
    return corrected(pairs_won(x, y) - mp.mpf(m * n) / 2, correction) / mp.sqrt(spread)
