"""Logistic regression with a random intercept, whose standard deviation is the last parameter."""

import numpy as np
from mpmath import mp
from scipy import optimize, special

from theory.arrays import Array, Number, agree, floats
from theory.glm import expit
from theory.mixed import SOURCE
from theory.optimum import Fit


class Logistic:
    """The likelihood is Laplace's approximation, which is what glmer() maximises by default."""

    def __init__(self, x: Array, events: Array, sizes: Array, group: Array) -> None:
        self.x, self.events, self.sizes = x, events, sizes
        self.groups = [group == one for one in sorted(set(group))]
        self.constant = mp.fsum(mp.log(mp.binomial(n, k)) for n, k in zip(sizes, events))

    def _group(self, eta: Array, events: Array, sizes: Array, sd: Number) -> Number:
        mode, step = mp.zero, mp.one
        while abs(step) > 1e-47:
            risks = [expit(one + sd * mode) for one in eta]
            curvature = 1 + sd**2 * mp.fsum(n * r * (1 - r) for n, r in zip(sizes, risks))
            step = (sd * (mp.fsum(events) - mp.fdot(sizes, risks)) - mode) / curvature
            mode += step
        fitted = mp.fsum(
            k * mp.log(r) + (n - k) * mp.log(1 - r) for k, n, r in zip(events, sizes, risks)
        )
        return fitted - (mode**2 + mp.log(curvature)) / 2

    def loglik(self, theta: Array) -> Number:
        eta = self.x @ theta[:-1]
        return self.constant + mp.fsum(
            self._group(eta[g], self.events[g], self.sizes[g], theta[-1]) for g in self.groups
        )

    def _second_loglik(self, theta: Array) -> float:
        total, sd = float(self.constant), theta[-1]
        for g in self.groups:
            eta, k, n = (
                floats(self.x[g]) @ theta[:-1],
                floats(self.events[g]),
                floats(self.sizes[g]),
            )
            mode = optimize.brentq(
                lambda u: sd * (k - n * special.expit(eta + sd * u)).sum() - u, -50, 50, xtol=1e-14
            )
            risks = special.expit(eta + sd * mode)
            total += k @ np.log(risks) + (n - k) @ np.log1p(-risks) - mode**2 / 2
            total -= np.log1p(sd**2 * n @ (risks * (1 - risks))) / 2
        return total

    def fit(self) -> Fit:
        start = [0] * self.x.shape[1] + [1]
        second = optimize.minimize(
            lambda theta: -self._second_loglik(theta),
            start,
            method="L-BFGS-B",
            jac="3-point",
            bounds=[(-5, 5)] * (len(start) - 1) + [(0.1, 3)],
            tol=1e-14,
        )
        fit = Fit.of(self.loglik, second.x, SOURCE)
        agree(fit.theta, second.x, 1e-5)
        return fit
