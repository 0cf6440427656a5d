"""Covariances of four visits, from parameters that are free to take any value."""

from collections.abc import Callable

import numpy as np
from mpmath import mp

from theory.arrays import Array, Number, each, identity, matrix

VISITS = range(4)


def _scaled(log_sds: Array, correlation: Callable[[int, int], Number]) -> Array:
    """One standard deviation for all visits, or one for each."""
    sds = each(mp.exp, np.resize(log_sds, 4))
    return np.outer(sds, sds) * matrix(
        [1 if i == j else correlation(min(i, j), max(i, j)) for j in VISITS] for i in VISITS
    )


def compound_symmetry(theta: Array) -> Array:
    return _scaled(theta[:-1], lambda i, j: mp.tanh(theta[-1]))


def autoregressive(theta: Array) -> Array:
    return _scaled(theta[:-1], lambda i, j: mp.tanh(theta[-1]) ** (j - i))


def toeplitz(theta: Array) -> Array:
    return _scaled(theta[:-3], lambda i, j: mp.tanh(theta[i - j]))


def antedependence(theta: Array) -> Array:
    return _scaled(theta[:-3], lambda i, j: mp.fprod(map(mp.tanh, theta[-3:][i:j])))


def unstructured(theta: Array) -> Array:
    """D L L' D, for a diagonal D and a unit triangle L. This is how mmrm has it, which matters to
    the full adjustment of Kenward and Roger and to nothing else."""
    factor = identity(4)
    factor[np.tril_indices(4, -1)] = theta[4:]
    factor = factor * each(mp.exp, theta[:4])[:, None]
    return factor @ factor.T


def random_covariance(theta: Array) -> Array:
    """Of a random intercept, or of an intercept and a slope. The residual comes first in theta."""
    if len(theta) == 2:
        return matrix([[mp.exp(2 * theta[1])]])
    sds, r = each(mp.exp, theta[1:3]), mp.tanh(theta[3])
    return np.outer(sds, sds) * matrix([[1, r], [r, 1]])


def random_design(theta: Array) -> Array:
    """The slope is on age less 11."""
    return matrix([1, 2 * visit - 3] for visit in VISITS)[:, : len(theta) // 2]


def random_effects(theta: Array) -> Array:
    z = random_design(theta)
    return z @ random_covariance(theta) @ z.T + identity(4) * mp.exp(2 * theta[0])
