"""Intervals from the profile likelihood."""

import numpy as np
from mpmath import mp
from scipy import optimize

from suite import Source, Tolerance, Topic, round_up
from theory.arrays import Array, Number, agree, array, floats, inverse, standard_errors
from theory.distributions import critical
from theory.optimum import Function, hessian, maximise

SOURCE = Source("profile", "the profile likelihood at 50 digits (mpmath), maximised again by SciPy")


def _limit(loglik: Function, best: Array, cov: Array, column: int, side: int) -> Number:
    """Where the root of the likelihood-ratio statistic is the critical value."""

    def held_at(value: Number) -> Function:
        return lambda rest: loglik(np.insert(array(rest), column, value))

    def excess(value: Number) -> Number:
        guess = best + cov[column] * ((value - best[column]) / cov[column, column])
        rest = maximise(held_at(value), floats(np.delete(guess, column)))
        return mp.sqrt(2 * (loglik(best) - held_at(value)(rest))) - critical()

    se = mp.sqrt(cov[column, column])
    wald = best[column] + side * critical() * se
    limit = mp.findroot(excess, (wald, wald + se / 100), tol=1e-18)
    second = optimize.minimize(
        lambda rest: float(loglik(best) - held_at(limit)(rest)), floats(np.delete(best, column))
    )
    agree(critical() ** 2 / 2, second.fun, 1e-7)
    return limit


def check_profile(
    t: Topic, function: str, code: str, loglik: Function, best: Array, column: int, what: str
) -> None:
    cov = inverse(-hessian(loglik, best))
    text = (
        "R interpolates in a profile with steps of half a standard error; 1/200 of one is allowed"
    )
    tolerance = Tolerance("profile", text, abs=round_up(standard_errors(cov)[column] / 200))
    limits = [_limit(loglik, best, cov, column, side) for side in (-1, 1)]
    t.check(function, code, limits, what, tolerance, SOURCE)
