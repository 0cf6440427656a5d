"""Vectors and matrices of 50-digit numbers, held in NumPy's arrays of objects."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from mpmath import mp

mp.dps = 50

Array = np.ndarray
Number = Any  # An mpf, or an int or a float that converts to one exactly.
EPSILON = mp.mpf(2) ** -52


def array(values: Iterable) -> Array:
    return np.array([mp.mpf(value) for value in values], dtype=object)


def matrix(rows: Iterable[Iterable]) -> Array:
    return np.array([array(row) for row in rows], dtype=object)


def identity(size: int) -> Array:
    return matrix(np.eye(size).tolist())


def floats(values: Any) -> Array:
    return np.array(values, dtype=float)


def flat(values: Any) -> list:
    """Like unlist(): a matrix goes column by column."""
    if isinstance(values, np.ndarray):
        return list(values.ravel(order="F"))
    if isinstance(values, Iterable) and not isinstance(values, str):
        return [leaf for value in values for leaf in flat(value)]
    return [values]


def each(function: Callable[[Number], Number], values: Iterable) -> Array:
    return array(function(value) for value in values)


def mean(x: Iterable) -> Number:
    x = list(x)
    return mp.fsum(x) / len(x)


def covariance(x: Array, y: Array) -> Number:
    return mp.fdot(x - mean(x), y - mean(y)) / (len(x) - 1)


def variance(x: Array) -> Number:
    return covariance(x, x)


def correlation(x: Array, y: Array) -> Number:
    return covariance(x, y) / mp.sqrt(variance(x) * variance(y))


def median(x: Iterable) -> Number:
    x = sorted(x)
    return mp.mpf(x[len(x) // 2] + x[(len(x) - 1) // 2]) / 2


def cross(a: Array, b: Array) -> Array:
    """a'b. fdot() is several times as fast as NumPy's product of objects."""
    right = b.T.tolist()
    return np.array([[mp.fdot(u, v) for v in right] for u in a.T.tolist()], dtype=object)


def inverse(a: Array) -> Array:
    return matrix(mp.inverse(mp.matrix(a.tolist())).tolist())


def cholesky(a: Array) -> Array:
    """The lower factor."""
    return matrix(mp.cholesky(mp.matrix(a.tolist())).tolist())


def determinant(a: Array) -> Number:
    return mp.det(mp.matrix(a.tolist()))


def singular_values(a: Array) -> Array:
    return array(mp.svd_r(mp.matrix(a.tolist()), compute_uv=False))


def condition(a: Array) -> Number:
    values = singular_values(a)
    return max(values) / min(values)


def standard_errors(cov: Array) -> Array:
    return each(mp.sqrt, cov.diagonal())


def agree(ours: Any, theirs: Any, tolerance: float = 1e-8) -> None:
    """Stops the generator if a second source differs, relative to the largest number."""
    ours, theirs = floats(flat(ours)), floats(flat(theirs))
    if ours.shape != theirs.shape or not max(abs(ours - theirs)) <= tolerance * max(abs(ours)):
        raise ArithmeticError(f"two sources disagree: {ours} and {theirs}")
