"""Linear models with correlated errors, by restricted or full maximum likelihood.

A structure is a function of the parameters that gives the covariance of a subject's four visits.
The second source is a likelihood of its own in doubles, which SciPy maximises from a cold start.
"""

from collections import defaultdict
from collections.abc import Callable
from copy import copy
from functools import cached_property, lru_cache

import numpy as np
from mpmath import mp
from scipy import optimize

from suite import Source
from theory.arrays import (
    Array,
    Number,
    agree,
    array,
    cholesky,
    cross,
    determinant,
    floats,
    inverse,
    standard_errors,
)
from theory.distributions import interval, two_sided
from theory.optimum import STEP, Fit, gradient

Structure = Callable[[Array], Array]
SOURCE = Source(
    "likelihood", "the likelihood, maximised at 50 digits (mpmath) and again in doubles (SciPy)"
)


class Repeated:
    """`visit` counts from 0."""

    def __init__(
        self,
        x: Array,
        y: Array,
        subject: Array,
        visit: Array,
        structure: Structure,
        reml: bool = True,
    ) -> None:
        self.x, self.y, self.subject, self.visit = x, y, subject, visit.astype(int)
        self.structure, self.reml = structure, reml
        self.rows = [np.flatnonzero(subject == one) for one in sorted(set(subject))]
        patterns = defaultdict(list)
        for rows in self.rows:
            patterns[tuple(self.visit[rows])].append(np.column_stack([x, y])[rows])
        self.counts = {visits: len(blocks) for visits, blocks in patterns.items()}
        # The data enter only through these products, which spares a pass over the subjects.
        pairs = [
            (np.array(blocks), i, j)
            for v, blocks in patterns.items()
            for i, j in np.ndindex(len(v), len(v))
        ]
        self.products = np.array([cross(b[:, i], b[:, j]).ravel() for b, i, j in pairs]).T
        self._at = lru_cache(maxsize=None)(lambda *theta: State(self, array(theta)))

    def at(self, theta: Array) -> "State":
        return self._at(*theta)

    def _second_loglik(self, theta: Array) -> float:
        v = floats(self.structure(array(theta)))[np.ix_(self.visit, self.visit)]
        try:
            factor = np.linalg.cholesky(
                v * (self.subject[:, None].astype(int) == self.subject.astype(int))
            )
        except np.linalg.LinAlgError:  # A trial step left the valid covariances.
            return -1e3
        x, y = np.linalg.solve(factor, floats(self.x)), np.linalg.solve(factor, floats(self.y))
        residual = np.linalg.lstsq(x, y)[1][0]
        logs = 2 * np.log(factor.diagonal()).sum() + self.reml * np.linalg.slogdet(x.T @ x)[1]
        return -(logs + residual + (len(y) - self.reml * x.shape[1]) * np.log(2 * np.pi)) / 2

    def fit(self, start: list[float]) -> "RepeatedFit":
        second = optimize.minimize(
            lambda theta: -self._second_loglik(theta),
            start,
            method="BFGS",
            jac="3-point",
            options={"gtol": 1e-6},
        )
        fit = RepeatedFit(self.at, lambda theta: self.at(theta).value, second.x, SOURCE)
        agree(fit.theta, second.x, 1e-5)
        agree(fit.value, -second.fun, 1e-11)
        return fit


class State:
    """The generalised least-squares fit at given parameters of the covariance."""

    # What comes from derivatives of the likelihood is scaled by this; see RepeatedFit.
    stretch: Number = 1

    def __init__(self, model: Repeated, theta: Array) -> None:
        self.model, self.theta, self.sigma = model, theta, model.structure(theta)
        blocks = {visits: self.sigma[np.ix_(visits, visits)] for visits in model.counts}
        self.precision = {visits: inverse(block) for visits, block in blocks.items()}
        weights = [w for block in self.precision.values() for w in block.ravel()]
        size = model.x.shape[1]
        sums = array(mp.fdot(row, weights) for row in model.products).reshape(size + 1, size + 1)
        self.cov = inverse(sums[:-1, :-1])
        self.beta = self.cov @ sums[-1, :-1]
        logs = mp.fsum(
            n * mp.log(determinant(blocks[visits])) for visits, n in model.counts.items()
        )
        if model.reml:
            logs -= mp.log(determinant(self.cov)) + size * mp.log(2 * mp.pi)
        residual = sums[-1, -1] - sums[-1, :-1] @ self.beta
        self.value = -(logs + residual + len(model.y) * mp.log(2 * mp.pi)) / 2

    @cached_property
    def se(self) -> Array:
        return standard_errors(self.cov)

    def p_values(self, dfs: list[Number]) -> Array:
        return array(map(two_sided, self.beta / self.se, dfs))

    def limits(self, dfs: list[Number]) -> list:
        return list(zip(*map(interval, self.beta, self.se, dfs)))

    def wald(self, rows: Array) -> Number:
        """F, for the hypothesis that these combinations are all zero."""
        estimates = rows @ self.beta
        return estimates @ inverse(rows @ self.cov @ rows.T) @ estimates / len(rows)

    def sequential(self) -> Array:
        """F for each coefficient after the earlier ones."""
        return (cholesky(inverse(self.cov)).T @ self.beta) ** 2

    def weighted_residuals(self, rows: Array) -> Array:
        model = self.model
        return self.precision[tuple(model.visit[rows])] @ (
            model.y[rows] - model.x[rows] @ self.beta
        )

    def sandwich(self) -> Array:
        scores = np.array(
            [self.weighted_residuals(rows) @ self.model.x[rows] for rows in self.model.rows]
        )
        return self.cov @ cross(scores, scores) @ self.cov


class RepeatedFit(Fit):
    def neighbours(self, reach: Number) -> list:
        """Degrees of freedom and the like need third derivatives to be followed around. Each is a
        ratio of two terms that move by less than `reach`, so one more neighbour stretches them."""
        stretched = copy(self.best)
        stretched.stretch = 1 + 2 * reach
        return [*super().neighbours(reach), stretched]

    @cached_property
    def slopes(self) -> Array:
        return gradient(lambda theta: self.point(theta).cov, self.theta)

    def satterthwaite(self, row: Array) -> Number:
        slopes = array(row @ slope @ row for slope in self.slopes)
        return 2 * (row @ self.best.cov @ row) ** 2 / (slopes @ self.cov @ slopes)

    def kenward_roger(self, linear: bool) -> Array:
        """What is added to the covariance of the coefficients. Their sums over P, Q and R are
        second derivatives of that covariance, weighted by the covariance of the parameters."""

        def curvature(f: Structure) -> Array:
            return (
                sum(
                    f(self.theta + e) + f(self.theta - e) - f(self.theta) * 2
                    for e in self.axes * STEP
                )
                / STEP**2
            )

        bent, moved = curvature(self.best.model.structure), copy(self.best.model)
        moved.structure = lambda amount: self.best.sigma + bent * amount[0]
        through_bend = gradient(lambda amount: State(moved, amount).cov, array([0]))[0]
        return through_bend * (1 if linear else 0.5) - curvature(
            lambda theta: self.point(theta).cov
        )
