"""Accelerated failure time models."""

from collections.abc import Callable
from dataclasses import dataclass

import lifelines
import numpy as np
import pandas as pd
from mpmath import mp

from data import design, load
from suite import Source, Topic
from theory.arrays import Array, Number, agree, array, each, floats, matrix, standard_errors
from theory.distributions import normal_quantile
from theory.glm import POISSON, Glm, expit
from theory.optimum import Fit, Point, newton_rule

Curve = Callable[[Number], Number]
NEWTON = newton_rule("newton", "survreg()", "1e-9")
SOURCE = Source(
    "lifetimes", "the likelihood, maximised at 50 digits (mpmath) and again by lifelines"
)


@dataclass(frozen=True)
class Errors:
    """The standard distribution of log time. lifelines may have the inverse of the scale."""

    density: Curve
    survival: Curve
    quantile: Curve
    second: type
    scale_sign: int


EXTREME = Errors(
    lambda z: mp.exp(z - mp.exp(z)),
    lambda z: mp.exp(-mp.exp(z)),
    lambda p: mp.log(-mp.log(1 - p)),
    lifelines.WeibullAFTFitter,
    -1,
)
NORMAL = Errors(mp.npdf, lambda z: mp.ncdf(-z), normal_quantile, lifelines.LogNormalAFTFitter, 1)
LOGISTIC = Errors(
    lambda z: expit(z) * expit(-z),
    lambda z: expit(-z),
    lambda p: mp.log(p / (1 - p)),
    lifelines.LogLogisticAFTFitter,
    -1,
)


def loglik(errors: Errors, x: Array, low: Array, high: Array, theta: Array) -> Number:
    """Each time lies between low and high. The last parameter is the log of the scale."""
    scale = mp.exp(theta[-1])

    def term(centre: Number, a: Number, b: Number) -> Number:
        z = (mp.log(a) - centre) / scale
        if a == b:
            return errors.density(z) / (scale * a)
        return errors.survival(z) - (
            0 if b == mp.inf else errors.survival((mp.log(b) - centre) / scale)
        )

    return mp.log(mp.fprod(map(term, x @ theta[:-1], low, high)))


def fit_times(errors: Errors, x: Array, low: Array, high: Array) -> Fit:
    frame = pd.DataFrame(
        {"a": floats(x[:, 1]), "b": floats(x[:, 2]), "low": floats(low), "high": floats(high)}
    )
    model, options = errors.second(), {"ftol": 1e-15}
    if any((low < high) & (high < mp.inf)):
        model.fit_interval_censoring(frame, "low", "high", fit_options=options)
    else:
        model.fit(frame.assign(high=frame.low == frame.high), "low", "high", fit_options=options)
    location, shape = (
        model.params_[name]
        for name in (model._primary_parameter_name, model._ancillary_parameter_name)
    )
    second = [*location[["Intercept", "a", "b"]], errors.scale_sign * shape["Intercept"]]
    fit = Fit.of(lambda theta: loglik(errors, x, low, high, theta), second, SOURCE)
    agree(fit.theta, second, 1e-5)
    return fit


def report(t: Topic, arguments: str, fit: Fit, what: str) -> None:
    check = fit.checker(t, "survreg", NEWTON)
    check(
        f"numbers((table <- summary(fit <- survreg({arguments}))$table)[, 1])",
        lambda p: p.beta,
        f"{what}: coefficients of log time, and the log of any scale",
    )
    check("numbers(table[, 2])", lambda p: p.se, f"{what}: standard errors")
    check("numbers(table[2:3, 4])", lambda p: p.p_values()[1:3], f"{what}: p-values")
    check(
        "c(logLik(fit), AIC(fit))",
        lambda p: [p.value, 2 * len(p.theta) - 2 * p.value],
        f"{what}: log-likelihood and AIC",
    )


def predictions(t: Topic, fit: Fit, errors: Errors, what: str) -> None:
    def quantiles(p: Point) -> list[Array]:
        shifts = each(errors.quantile, array([0.1, 0.9])) * mp.exp(p.theta[-1])
        slopes = matrix([1, 2, 70, shift] for shift in shifts)
        times = each(mp.exp, shifts + p.theta[:-1] @ array([1, 2, 70]))
        return [times, times * standard_errors(slopes @ p.cov @ slopes.T)]

    check = fit.checker(t, "survreg", NEWTON)
    check(
        "numbers(predict(fit, new))",
        lambda p: mp.exp(p.theta[:-1] @ array([1, 2, 70])),
        f"{what}: the default prediction, which is the exponential of the linear one",
    )
    check(
        "numbers(fit$scale, confint(fit))",
        lambda p: [mp.exp(p.theta[-1]), [side[:-1] for side in p.limits()]],
        f"{what}: the scale, and 95% intervals of the coefficients",
    )
    check(
        'numbers(predict(fit, new, type = "quantile", se.fit = TRUE))',
        quantiles,
        f"{what}: the 10% and 90% quantiles of time, and their standard errors",
    )


def build() -> Topic:
    t = Topic("survival", "parametric", "Parametric models of survival.")
    veteran = load("veteran", "survival")
    x, time, died = (
        design(veteran["trt"], veteran["karno"]),
        veteran["time"],
        veteran["status"] == 1,
    )
    end = np.where(died, time, mp.inf)
    t.code("new <- data.frame(trt = 2, karno = 70)")
    formula = "Surv(time, status) ~ trt + karno, veteran"
    for option, errors, what in [
        ("", EXTREME, "Weibull, which is the default"),
        (', dist = "lognormal"', NORMAL, "Log-normal"),
        (', dist = "loglogistic"', LOGISTIC, "Log-logistic"),
    ]:
        fit = fit_times(errors, x, time, end)
        report(t, formula + option, fit, what)
        predictions(t, fit, errors, what)

    # An exponential model is a Poisson model of the events, with the signs reversed.
    second = Glm(POISSON, x, veteran["status"], offset=each(mp.log, time)).fit()
    fit = Fit.of(
        lambda beta: loglik(EXTREME, x, time, end, array([*beta, 0])),
        floats(-second.theta),
        second.source,
    )
    agree(fit.theta, -second.theta)
    report(t, f'{formula}, dist = "exponential"', fit, "Exponential")

    t.code(
        "# As if a death were known only to within four weeks.\nlow <- veteran$time\nhigh <- ifelse(veteran$status == 1, low + 28, NA)"
    )
    report(
        t,
        'Surv(low, high, type = "interval2") ~ trt + karno, veteran',
        fit_times(EXTREME, x, time, end + 28),
        "Censored in intervals",
    )
    return t
