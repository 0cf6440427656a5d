"""Maximum likelihood to many digits, and the tolerances that follow from a stopping rule."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from mpmath import mp

from suite import Defect, Source, Tolerance, Topic, round_up
from theory.arrays import Array, Number, array, cholesky, flat, identity, inverse, standard_errors
from theory.distributions import chisq_sf, interval, two_sided

Function = Callable[[Array], Any]

# At 50 digits, differences over this step give first and second derivatives to about 20.
STEP = mp.mpf("1e-12")


def gradient(f: Function, x: Array) -> Array:
    """If f gives an array, the first axis of the result is that of x."""
    return np.array([(f(x + e) - f(x - e)) / (2 * STEP) for e in identity(len(x)) * STEP])


def hessian(f: Function, x: Array) -> Array:
    steps, centre = identity(len(x)) * STEP, f(x)

    def along(e: Array) -> Any:
        return (f(x + e) + f(x - e) - centre * 2) / STEP**2

    rows = [[along(e)] * len(x) for e in steps]
    for i in range(len(x)):
        for j in range(i):
            rows[i][j] = rows[j][i] = (along(steps[i] + steps[j]) - rows[i][i] - rows[j][j]) / 2
    return np.array(rows)


def maximise(f: Function, start: Iterable[float]) -> Array:
    """Newton's method. The start is cut to 5 digits, so that its last bits cannot matter."""
    x = array(f"{value:.5g}" for value in start)
    for iteration in range(60):
        if iteration % 6 == 0:
            curvature = inverse(-hessian(f, x))
        step = curvature @ gradient(f, x)
        x = x + step
        if max(abs(step)) < 1e-21:
            return x
    raise ArithmeticError("Newton's method did not converge")


class Point:
    """What a model would report if its optimiser had stopped at `theta`."""

    def __init__(self, objective: Function, theta: Array) -> None:
        self.objective, self.theta = objective, theta

    @cached_property
    def value(self) -> Number:
        return self.objective(self.theta)

    @cached_property
    def cov(self) -> Array:
        return inverse(-hessian(self.objective, self.theta))

    @property
    def beta(self) -> Array:
        return self.theta

    @property
    def se(self) -> Array:
        return standard_errors(self.cov)

    def p_values(self, df: Number = mp.inf) -> Array:
        return array(two_sided(z, df) for z in self.beta / self.se)

    def limits(self, df: Number = mp.inf, level: float = 0.95) -> list[Array]:
        return interval(self.beta, self.se, df, level)


@dataclass(frozen=True)
class Rule:
    """A stopping rule. `reach` is how many standard errors from the optimum it may stop, given the
    log-likelihood there. `floor` is a relative error that remains even at the optimum."""

    name: str
    text: str
    reach: Callable[[Number], Number]
    floor: float = 1e-10


def newton_rule(name: str, who: str, epsilon: str) -> Rule:
    text = (
        f"{who} stops when a Newton step gains less than {epsilon} of the objective, which leaves"
        " about the square of that step; this is what so much can do to the result"
    )
    return Rule(name, text, lambda value: 2 * mp.mpf(epsilon) * abs(value))


def search_rule(name: str, who: str, epsilon: str, floor: float = 1e-10) -> Rule:
    text = (
        f"{who} stops at a relative gain of {epsilon}; this is the most that the result moves"
        " among fits that are within ten such gains of the optimum"
    )
    return Rule(name, text, lambda value: mp.sqrt(20 * mp.mpf(epsilon) * abs(value)), floor)


class Fit:
    """An optimum, which writes checks whose tolerances come from the points around it."""

    def __init__(
        self,
        point: Callable[[Array], Any],
        objective: Function,
        start: Iterable[float],
        source: Source,
    ) -> None:
        self.point, self.source = point, source
        self.theta = maximise(objective, start)
        self.best = point(self.theta)
        self.value = objective(self.theta)
        # Also proves that this is a maximum, as cholesky() refuses any other curvature.
        self.cov = inverse(-hessian(objective, self.theta))
        self.axes = cholesky((self.cov + self.cov.T) / 2).T
        self._around: dict[str, list] = {}

    @classmethod
    def of(cls, objective: Function, start: Iterable[float], source: Source) -> "Fit":
        return cls(lambda theta: Point(objective, theta), objective, start, source)

    def neighbours(self, reach: Number) -> list:
        return [self.point(self.theta + axis * reach) for axis in self.axes]

    def moves(self, quantity: Callable[[Any], Any], rule: Rule) -> Array:
        """To first order, the most that each number changes over the ellipsoid of stopping points."""
        if rule.name not in self._around:
            self._around[rule.name] = self.neighbours(rule.reach(self.value))
        values = array(flat(quantity(self.best)))
        changes = np.array([array(flat(quantity(p))) - values for p in self._around[rule.name]])
        return array(mp.norm(column) for column in changes.T) + abs(values) * rule.floor

    def checker(self, topic: Topic, function: str, rule: Rule) -> Callable[..., None]:
        def check(
            code: str, quantity: Callable[[Any], Any], what: str, defect: Defect | None = None
        ) -> None:
            values = array(flat(quantity(self.best)))
            topic.check(
                function,
                code,
                values,
                what,
                tightest(values, self.moves(quantity, rule), rule),
                self.source,
                defect,
            )

        return check


def tightest(values: Array, moves: Array, rule: Rule) -> Tolerance:
    """A relative or an absolute bound, whichever leaves the numbers less slack in all."""
    sizes = abs(values)
    if min(sizes) > 0:
        relative = max(moves / sizes)
        if mp.fprod(sizes * relative / max(moves)) <= 1.001:
            return Tolerance(rule.name, rule.text, rel=round_up(relative * 0.999))
    return Tolerance(rule.name, rule.text, abs=round_up(max(moves)))


def compare(
    topic: Topic, function: str, code: str, small: Fit, large: Fit, df: int, rule: Rule, what: str
) -> None:
    """A likelihood-ratio test. The code gives the statistic, its degrees of freedom and p."""
    statistic = 2 * (large.value - small.value)
    slack = sum(rule.reach(fit.value) ** 2 + abs(fit.value) * rule.floor for fit in (small, large))
    # The logarithm of p moves by less than the statistic does, unless that is near zero.
    tolerance = Tolerance(rule.name, rule.text, rel=round_up(slack * max(1, 1 / statistic)))
    topic.check(
        function, code, [statistic, df, chisq_sf(statistic, df)], what, tolerance, large.source
    )
