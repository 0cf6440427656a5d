"""The partial likelihood of Cox. statsmodels is the second source."""

import warnings

import numpy as np
from mpmath import mp
from statsmodels.discrete.conditional_models import ConditionalLogit
from statsmodels.duration.hazard_regression import PHReg

from theory.arrays import Array, Number, agree, array, each, floats
from theory.glm import SOURCE
from theory.life_table import risk_sets
from theory.optimum import Fit


def _subset_products(risks: Array, size: int) -> Number:
    """The sum, over all subsets of that size, of the product of their risks."""
    sums = [mp.one] + [mp.zero] * size
    for risk in risks:
        for k in range(size, 0, -1):
            sums[k] += sums[k - 1] * risk
    return sums[size]


class Cox:
    def __init__(
        self,
        time: Array,
        event: Array,
        columns: list[Array],
        ties: str = "efron",
        strata: Array | None = None,
        entry: Array | None = None,
    ) -> None:
        self.time, self.event, self.ties, self.entry = time, event, ties, entry
        self.x = np.column_stack(columns)
        self.strata = time * 0 if strata is None else strata
        self.sets = [
            (at, risk & (self.strata == level), failed)
            for level in sorted(set(self.strata))
            for at, risk, failed in risk_sets(time, event * (self.strata == level), entry)
        ]

    def terms(self, beta: Array) -> Array:
        """What each time of an event adds to the log-likelihood."""
        risks = each(mp.exp, self.x @ beta)
        return array(
            mp.log(mp.fprod(risks[failed]) / self._denominator(risks[risk], risks[failed]))
            for _, risk, failed in self.sets
        )

    def _denominator(self, at_risk: Array, failed: Array) -> Number:
        d = len(failed)
        if self.ties == "exact":
            return _subset_products(at_risk, d)
        total, share = mp.fsum(at_risk), mp.fsum(failed) / d if self.ties == "efron" else 0
        return mp.fprod(total - k * share for k in range(d))

    def loglik(self, beta: Array) -> Number:
        return mp.fsum(self.terms(beta))

    def _second(self) -> Array:
        x = floats(self.x)
        if self.ties != "exact":
            # statsmodels counts a person as at risk at the moment of entry.
            entry = None if self.entry is None else floats(self.entry) + 1e-3
            return (
                PHReg(
                    floats(self.time),
                    x,
                    floats(self.event),
                    entry,
                    floats(self.strata),
                    ties=self.ties,
                )
                .fit()
                .params
            )
        rows = [
            (k, i, failed[i])
            for k, (_, risk, failed) in enumerate(self.sets)
            for i in np.flatnonzero(risk)
        ]
        groups, people, outcomes = map(np.array, zip(*rows))
        with warnings.catch_warnings(
            action="ignore", category=UserWarning
        ):  # Of sets in which all fail.
            model = ConditionalLogit(outcomes.astype(int), x[people], groups=groups)
        return model.fit(method="newton").params

    def fit(self) -> Fit:
        second = self._second()
        fit = Fit.of(self.loglik, second, SOURCE)
        agree(fit.theta, second, 1e-7)
        return fit
