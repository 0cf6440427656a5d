"""Wald's intervals for the parameters of a covariance, as nlme gives them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from mpmath import mp

from suite import Topic
from theory.arrays import EPSILON, Array, Number, array, flat, standard_errors
from theory.distributions import interval
from theory.mixed import RepeatedFit, State
from theory.optimum import Rule, gradient, search_rule, tightest

REACH = search_rule("nlminb", "nlminb()", "1e-10").reach
SMALL_STEP = Rule(
    "small_step",
    "what ten relative gains of 1e-10 in nlminb() can do, and four roundings of the log-likelihood"
    " over the squared steps of nlme's Hessian, which are as small as 3e-7 by default",
    REACH,
)
WIDE_STEP = Rule(
    "wide_step",
    "what ten relative gains of 1e-10 in nlminb() can do, and 1e-4 for a Hessian from steps of 1e-4",
    REACH,
    floor=1e-4,
)


@dataclass(frozen=True)
class Parameter:
    """The interval is symmetric on `scale`, and `back` leads from there to what is reported."""

    scale: Callable[[Array], Number]
    back: Callable[[Number], Number]


def check_intervals(
    t: Topic, fit: RepeatedFit, tables: list[list[Parameter]], part: str, what: str
) -> None:
    """`part` selects those tables from intervals(). Each has a row for a parameter."""
    parameters = [parameter for table in tables for parameter in table]

    def scaled(theta: Array) -> Array:
        return array(parameter.scale(theta) for parameter in parameters)

    slopes = gradient(scaled, fit.theta)
    cov = slopes.T @ fit.cov @ slopes
    se = standard_errors(cov)

    def limits(state: State, errors: Array = se) -> Array:
        centre = scaled(state.theta)
        lower, upper = interval(centre, errors * state.stretch)
        rows = iter(zip(lower, centre, upper))
        return array(flat(zip(*(map(one.back, next(rows)) for one in table)) for table in tables))

    steps = array(max(abs(value), 0.05) for value in scaled(fit.theta)) * mp.cbrt(EPSILON)
    noise = abs(cov) @ (4 * EPSILON * abs(fit.value) / np.outer(steps, steps)) @ abs(cov)
    values = limits(fit.best)
    moves = fit.moves(limits, SMALL_STEP) + abs(
        limits(fit.best, standard_errors(cov + noise)) - values
    )
    t.check(
        "intervals",
        f"numbers(intervals(fit){part})",
        values,
        what,
        tightest(values, moves, SMALL_STEP),
        fit.source,
    )
    wide = "update(fit, control = list(.relStep = 1e-4, minAbsParApVar = 1))"
    fit.checker(t, "intervals", WIDE_STEP)(
        f"numbers(intervals({wide}){part})", limits, "The same, from a Hessian with wider steps"
    )
