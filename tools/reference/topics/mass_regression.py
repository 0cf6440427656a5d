"""Negative binomial and ordinal regression."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
import statsmodels.api as sm
from mpmath import mp
from statsmodels.miscmodels.ordinal_model import OrderedModel

from data import Frame, design, dummies, load
from suite import Topic
from theory.arrays import Array, Number, agree, array, cross, each, floats, inverse, matrix
from theory.distributions import negative_binomial_log_pmf
from theory.glm import LOGIT, SOURCE, Glm, expit
from theory.optimum import Fit, Point, Rule, compare, gradient, hessian, search_rule
from theory.profile import check_profile

ALTERNATION = Rule(
    "alternation",
    "glm.nb() alternates until a round gains less than 1e-8 of the deviance, with weights from"
    " before the last step; this is the most that such a step moves the result",
    lambda value: mp.sqrt(2e-8 * abs(value)),
)


class CountPoint(Point):
    """The last parameter is theta. Each standard error treats the other part as known."""

    def __init__(self, objective: Callable, x: Array, offset: Array, theta: Array) -> None:
        super().__init__(objective, theta)
        self.x, self.size, self.mu = x, theta[-1], each(mp.exp, x @ theta[:-1] + offset)

    @property
    def beta(self) -> Array:
        return self.theta[:-1]

    @cached_property
    def cov(self) -> Array:
        return inverse(cross(self.x * (self.mu / (self.mu / self.size + 1))[:, None], self.x))

    @property
    def size_se(self) -> Number:
        curvature = hessian(
            lambda size: self.objective(array([*self.beta, *size])), self.theta[-1:]
        )
        return 1 / mp.sqrt(-curvature[0, 0])


def negative_binomial(
    t: Topic, arguments: str, x: Array, y: Array, offset: Array, what: str
) -> None:
    def loglik(theta: Array) -> Number:
        means = each(mp.exp, x @ theta[:-1] + offset)
        return mp.fsum(negative_binomial_log_pmf(k, theta[-1], mu) for k, mu in zip(y, means))

    model = sm.NegativeBinomial(floats(y), floats(x), offset=floats(offset))
    *beta, alpha = model.fit(disp=False, maxiter=500, gtol=1e-7).params
    fit = Fit(
        lambda theta: CountPoint(loglik, x, offset, theta), loglik, [*beta, 1 / alpha], SOURCE
    )
    agree(fit.theta, [beta, 1 / alpha], 1e-5)
    check = fit.checker(t, "glm.nb", ALTERNATION)
    check(
        f"numbers(coef(fit <- glm.nb({arguments})))", lambda p: p.beta, f"{what}: log rate ratios"
    )
    check(
        "numbers(coef(summary(fit))[, 2])",
        lambda p: p.se,
        f"{what}: standard errors, from the expected information at a known theta",
    )
    check("numbers(coef(summary(fit))[-1, 4])", lambda p: p.p_values()[1:], f"{what}: p-values")
    check(
        "numbers(exp(confint.default(fit)))",
        lambda p: [each(mp.exp, side) for side in p.limits()],
        f"{what}: Wald's intervals of the rate ratios",
    )
    check(
        "c(fit$theta, fit$SE.theta)",
        lambda p: [p.size, p.size_se],
        f"{what}: theta, and its standard error at known means",
    )
    check(
        "c(logLik(fit), AIC(fit))",
        lambda p: [p.value, 2 * len(p.theta) - 2 * p.value],
        f"{what}: log-likelihood and AIC",
    )
    check_profile(
        t,
        "glm.nb",
        "numbers(suppressMessages(confint(fit, 2)))",
        lambda beta: loglik(array([*beta, fit.best.size])),
        fit.best.beta,
        1,
        f"{what}: the default interval, from the profile likelihood at a known theta",
    )

    def deviance(p: CountPoint) -> Number:
        return 2 * mp.fsum(
            (negative_binomial_log_pmf(k, p.size, k) if k else 0)
            - negative_binomial_log_pmf(k, p.size, mu)
            for k, mu in zip(y, p.mu)
        )

    check(
        "c(deviance(fit), df.residual(fit))",
        lambda p: [deviance(p), len(y) - len(p.beta)],
        f"{what}: deviance and df",
    )


def shares(cdf: Callable[[Number], Number], row: Array, theta: Array) -> Array:
    return np.diff(
        array([0, *(cdf(cut - row @ theta[: len(row)]) for cut in theta[len(row) :]), 1])
    )


def fit_ordinal(housing: Frame, x: Array, link: str) -> Fit:
    cdf, y, counts = (
        expit if link == "logit" else mp.ncdf,
        housing["Sat"].astype(int) - 1,
        housing["Freq"],
    )

    def loglik(theta: Array) -> Number:
        return mp.fsum(n * mp.log(shares(cdf, row, theta)[k]) for n, row, k in zip(counts, x, y))

    people = np.repeat(range(len(y)), counts.astype(int))
    model = OrderedModel(y[people], floats(x)[people], distr=link)
    found = model.fit(method="newton", disp=False).params
    second = [*found[:-2], *model.transform_threshold_params(found)[1:-1]]
    fit = Fit.of(loglik, second, SOURCE)
    agree(fit.theta, second, 1e-6)
    return fit


def ordinal(t: Topic) -> None:
    housing = load("housing", "MASS")
    x = np.column_stack([*dummies(housing["Infl"]), *dummies(housing["Cont"])])
    default = search_rule("bfgs", "optim()", "1.5e-8")
    text = "a relative gain of 1e-14 is asked for, and a Hessian from steps of 1e-3 errs by their square"
    tight = Rule("converged", text, search_rule("", "", "1e-14").reach, floor=1e-6)
    call = "polr(Sat ~ Infl + Cont, housing, Freq, Hess = TRUE"
    for link, option, what in [
        ("probit", ', method = "probit"', "Probit"),
        ("logit", "", "Proportional odds, which is the default"),
    ]:
        fit = fit_ordinal(housing, x, link)
        check = fit.checker(t, "polr", default)
        check(
            f"numbers(coef(summary(fit <- {call}{option})))[, 1])",
            lambda p: p.beta,
            f"{what}: coefficients, which are subtracted from the cut points, and those",
        )
        check("numbers(coef(summary(fit))[, 2])", lambda p: p.se, f"{what}: standard errors")
        check(
            "c(deviance(fit), AIC(fit), logLik(fit))",
            lambda p: [-2 * p.value, 10 - 2 * p.value, p.value],
            f"{what}: deviance, AIC and log-likelihood",
        )
        fit.checker(t, "polr", tight)(
            "numbers(coef(summary(exact <- update(fit, control = list(reltol = 1e-14)))))",
            lambda p: [p.beta, p.se, p.beta / p.se],
            f"{what}, run to convergence: estimates, standard errors and t",
        )
    fit.checker(t, "polr", tight)(
        'numbers(predict(exact, data.frame(Infl = "High", Cont = "Low"), type = "probs"))',
        lambda p: shares(expit, array([0, 1, 0]), p.theta),
        "The predicted share of each grade",
    )
    t.code("people <- housing[rep(seq_len(nrow(housing)), housing$Freq), ]")
    check(
        "numbers(coef(summary(single <- polr(Sat ~ Infl + Cont, people, Hess = TRUE)))[, 2])",
        lambda p: p.se,
        "From a row for each person: standard errors",
    )
    check(
        "c(deviance(single), nobs(single))",
        lambda p: [-2 * p.value, sum(housing["Freq"])],
        "From a row for each person: deviance and number of people",
    )
    check_profile(
        t,
        "polr",
        "numbers(suppressMessages(confint(single, 3)))",
        fit.best.objective,
        fit.theta,
        2,
        "The default interval, from the profile likelihood",
    )
    compare(
        t,
        "polr",
        "numbers(anova(update(fit, ~ . - Cont), fit)[2, c(6, 5, 7)])",
        fit_ordinal(housing, x[:, :2], "logit"),
        fit,
        1,
        default,
        "A likelihood-ratio test: statistic, df and p",
    )


def effective_dose(t: Topic) -> None:
    t.code(
        "dose <- 0:4\nevents <- c(1, 4, 9, 13, 18)\nresponse <- glm(cbind(events, 20 - events) ~ dose, binomial, epsilon = 1e-14)"
    )
    fit = Glm(LOGIT, design(array(range(5))), array([1, 4, 9, 13, 18]) / 20, array([20] * 5)).fit()

    def median_dose(p: Point) -> list[Number]:
        slopes = gradient(lambda beta: -beta[0] / beta[1], p.beta)
        return [-p.beta[0] / p.beta[1], mp.sqrt(slopes @ p.cov @ slopes)]

    fit.checker(t, "dose.p", search_rule("scoring", "glm()", "1e-14"))(
        'numbers(ed50 <- dose.p(response), attr(ed50, "SE"))',
        median_dose,
        "The median effective dose, and its standard error by the delta method",
    )


def build() -> Topic:
    t = Topic("MASS", "regression", "Negative binomial and ordinal regression.")
    quine, cars = load("quine", "MASS"), load("mtcars")
    negative_binomial(
        t,
        "Days ~ Eth + Sex, quine",
        design(*dummies(quine["Eth"]), *dummies(quine["Sex"])),
        quine["Days"],
        quine["Days"] * 0,
        "Counts with zeros",
    )
    negative_binomial(
        t,
        "hp ~ vs + offset(log(wt)), mtcars",
        design(cars["vs"]),
        cars["hp"],
        each(mp.log, cars["wt"]),
        "Rates, with an offset",
    )
    ordinal(t)
    effective_dose(t)
    t.check(
        "ginv",
        "numbers(ginv(outer(1:3, c(2, 5))))",
        matrix([[2, 4, 6], [5, 10, 15]]) / (14 * 29),
        "The inverse of Moore and Penrose, of a matrix of rank 1",
    )
    return t
