"""Generalised linear models, by minimising the deviance. statsmodels is the second source."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import statsmodels.api as sm
from mpmath import mp

from suite import Source
from theory.arrays import Array, Number, agree, array, cross, each, floats, inverse
from theory.optimum import Fit, Point

SOURCE = Source(
    "two_fits", "the likelihood, maximised at 50 digits (mpmath) and again by statsmodels"
)


def expit(x: Number) -> Number:
    return 1 / (1 + mp.exp(-x))


def _x_log_ratio(x: Number, y: Number) -> Number:
    return x * mp.log(x / y) if x else mp.zero


def _binomial_deviance(y: Number, mu: Number) -> Number:
    return 2 * (_x_log_ratio(y, mu) + _x_log_ratio(1 - y, 1 - mu))


@dataclass(frozen=True)
class Family:
    mean: Callable[[Number], Number]
    slope: Callable[[Number], Number]
    variance: Callable[[Number], Number]
    deviance: Callable[[Number, Number], Number]
    second: Any


def _binomial(mean: Callable, slope: Callable, link: Any) -> Family:
    return Family(
        mean, slope, lambda mu: mu * (1 - mu), _binomial_deviance, sm.families.Binomial(link)
    )


_LINKS = sm.families.links
LOGIT = _binomial(expit, lambda x: expit(x) * expit(-x), _LINKS.Logit())
PROBIT = _binomial(mp.ncdf, mp.npdf, _LINKS.Probit())
CLOGLOG = _binomial(
    lambda x: -mp.expm1(-mp.exp(x)), lambda x: mp.exp(x - mp.exp(x)), _LINKS.CLogLog()
)
POISSON = Family(
    mp.exp,
    mp.exp,
    lambda mu: mu,
    lambda y, mu: 2 * (_x_log_ratio(y, mu) - y + mu),
    sm.families.Poisson(),
)
GAMMA = Family(
    mp.exp,
    mp.exp,
    lambda mu: mu**2,
    lambda y, mu: 2 * (y / mu - 1 - mp.log(y / mu)),
    sm.families.Gamma(_LINKS.Log()),
)


class Glm:
    """For grouped binomial data, y is the share and the weight is the size of the group."""

    def __init__(
        self,
        family: Family,
        x: Array,
        y: Array,
        weights: Array | None = None,
        offset: Array | None = None,
    ) -> None:
        self.family, self.x, self.y = family, x, y
        self.weights = array([1] * len(y)) if weights is None else weights
        self.offset = array([0] * len(y)) if offset is None else offset
        self.df = len(y) - x.shape[1]

    def objective(self, beta: Array) -> Number:
        means = map(self.family.mean, self.x @ beta + self.offset)
        return -mp.fdot(self.weights, map(self.family.deviance, self.y, means)) / 2

    def fit(self) -> Fit:
        model = sm.GLM(
            floats(self.y),
            floats(self.x),
            self.family.second,
            offset=floats(self.offset),
            var_weights=floats(self.weights),
        )
        second = model.fit(tol=1e-12, scale=1.0, tol_criterion="params")
        fit = Fit(lambda beta: GlmPoint(self, beta), self.objective, second.params, SOURCE)
        agree(fit.theta, second.params)
        agree(fit.best.se, second.bse)
        return fit


class GlmPoint(Point):
    def __init__(self, model: Glm, beta: Array) -> None:
        super().__init__(model.objective, beta)
        self.model = model
        self.eta = model.x @ beta + model.offset
        self.mu = each(model.family.mean, self.eta)
        self.precision = model.weights / each(model.family.variance, self.mu)

    @cached_property
    def cov(self) -> Array:
        """From the expected information, at a dispersion of 1."""
        working = self.precision * each(self.model.family.slope, self.eta) ** 2
        return inverse(cross(self.model.x * working[:, None], self.model.x))

    @property
    def deviance(self) -> Number:
        return -2 * self.value

    @property
    def dispersion(self) -> Number:
        return mp.fdot(self.precision, (self.model.y - self.mu) ** 2) / self.model.df
