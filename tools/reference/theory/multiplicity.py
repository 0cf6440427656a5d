"""Adjusted p-values. Holm's and Hommel's come from testing every intersection, with no shortcut."""

from collections.abc import Callable
from itertools import combinations

from mpmath import mp

from theory.arrays import Array, Number, array


def _closed(p: Array, test: Callable[[list], Number]) -> Array:
    adjusted = array([0] * len(p))
    for size in range(1, len(p) + 1):
        for subset in combinations(range(len(p)), size):
            joint = min(1, test(sorted(p[i] for i in subset)))
            for i in subset:
                adjusted[i] = max(adjusted[i], joint)
    return adjusted


def _step_up(p: Array, factor: Callable[[int], Number]) -> Array:
    ranked = list(enumerate(sorted(p), 1))
    return array(min(1, *(q * factor(rank) for rank, q in ranked if q >= one)) for one in p)


def holm(p: Array) -> Array:
    return _closed(p, lambda q: len(q) * q[0])


def bonferroni(p: Array) -> Array:
    return array(min(1, len(p) * one) for one in p)


ADJUSTMENTS: dict[str, Callable[[Array], Array]] = {
    "bonferroni": bonferroni,
    "hochberg": lambda p: _step_up(p, lambda rank: len(p) + 1 - rank),
    "hommel": lambda p: _closed(p, lambda q: min(len(q) * v / k for k, v in enumerate(q, 1))),
    "BH": lambda p: _step_up(p, lambda rank: mp.mpf(len(p)) / rank),
    "BY": lambda p: _step_up(p, lambda rank: mp.harmonic(len(p)) * len(p) / rank),
}
