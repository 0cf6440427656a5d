"""Least squares, by the normal equations, which 50 digits can afford."""

from functools import cached_property

from mpmath import mp

from suite import Tolerance, round_up
from theory.arrays import EPSILON, Array, Number, array, condition, cross, inverse, standard_errors
from theory.distributions import f_sf, interval, two_sided


class LeastSquares:
    def __init__(self, x: Array, y: Array, weights: Array | None = None) -> None:
        self.x, self.y = x, y
        self.weights = array([1] * len(y)) if weights is None else weights
        weighted = x * self.weights[:, None]
        self.unscaled = inverse(cross(weighted, x))
        self.beta = self.unscaled @ (y @ weighted)
        self.residuals = y - x @ self.beta
        self.df = len(y) - len(self.beta)
        self.rss = mp.fdot(self.weights, self.residuals**2)
        self.variance = self.rss / self.df
        self.cov = self.unscaled * self.variance
        self.se = standard_errors(self.cov)

    @cached_property
    def leverage(self) -> Array:
        return ((self.x @ self.unscaled) * self.x).sum(axis=1) * self.weights

    @property
    def loglik(self) -> Number:
        n = len(self.y)
        return (mp.fsum(map(mp.log, self.weights)) - n * (mp.log(2 * mp.pi * self.rss / n) + 1)) / 2

    def combine(self, rows: Array) -> tuple[Array, Array]:
        """Linear combinations of the coefficients, and their standard errors."""
        return rows @ self.beta, standard_errors(rows @ self.cov @ rows.T)

    def p_values(self) -> Array:
        return array(two_sided(t, self.df) for t in self.beta / self.se)

    def limits(self, level: float = 0.95) -> list[Array]:
        return interval(self.beta, self.se, self.df, level)

    def f_test(self, squares: Number, df: int) -> list[Number]:
        f = squares / df / self.variance
        return [f, f_sf(f, df, self.df)]

    def conditioned(self) -> Tolerance:
        """For each coefficient, relative to its size."""
        norms = array(mp.norm(column) for column in self.x.T)
        kappa, scaled = condition(self.x / norms), self.beta * norms
        bound = EPSILON * kappa * (2 + kappa * mp.sqrt(self.rss) / mp.norm(self.x @ self.beta))
        text = (
            "the bound for QR, 2.2e-16 x (2k + k^2 x residual / fit) at the condition number k of"
            " the scaled design, as it falls on the smallest coefficient"
        )
        return Tolerance(
            "condition", text, rel=round_up(bound * mp.norm(scaled) / min(abs(scaled)))
        )
