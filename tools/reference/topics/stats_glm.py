"""Generalised linear models."""

from collections.abc import Callable

from mpmath import mp

from data import design, dummies, load
from suite import Topic
from theory.arrays import Array, Number, array, each, matrix, standard_errors
from theory.distributions import binomial_pmf, poisson_pmf, two_sided
from theory.glm import CLOGLOG, GAMMA, LOGIT, POISSON, PROBIT, Glm, GlmPoint, expit
from theory.optimum import Fit, Rule, compare, newton_rule
from theory.profile import check_profile

NEWTON = newton_rule("newton", "glm()", "1e-8")


def last_step(name: str, epsilon: str) -> Rule:
    text = (
        f"glm() stops when a step gains less than {epsilon} of the deviance, and takes its weights"
        " from before that step; this is the most that such a step moves the result"
    )
    return Rule(name, text, lambda value: mp.sqrt(2 * mp.mpf(epsilon) * abs(value)))


STEP, SMALL_STEP = last_step("last_step", "1e-8"), last_step("small_step", "1e-14")


def canonical(
    t: Topic, arguments: str, model: Glm, loglik: Callable[[Array], Number], what: str
) -> Fit:
    """With its canonical link, scoring is Newton's method."""
    fit = model.fit()
    close, loose = fit.checker(t, "glm", NEWTON), fit.checker(t, "glm", STEP)
    close(f"numbers(coef(fit <- glm({arguments})))", lambda p: p.beta, f"{what}: coefficients")
    loose("numbers(coef(summary(fit))[, 2])", lambda p: p.se, f"{what}: standard errors")
    loose(
        "numbers(coef(summary(fit))[-1, 4])", lambda p: p.p_values()[1:], f"{what}: Wald's p-values"
    )
    null = Glm(model.family, model.x[:, :1], model.y, model.weights, model.offset).fit().best
    close(
        "c(deviance(fit), fit$null.deviance, df.residual(fit), AIC(fit), logLik(fit))",
        lambda p: [
            p.deviance,
            null.deviance,
            model.df,
            2 * len(p.beta) - 2 * loglik(p.mu),
            loglik(p.mu),
        ],
        f"{what}: deviance, null deviance, df, AIC and log-likelihood",
    )
    tight = fit.checker(t, "glm", SMALL_STEP)
    tight(
        "numbers((table <- coef(summary(update(fit, epsilon = 1e-14))))[, 2:3])",
        lambda p: [p.se, p.beta / p.se],
        f"{what}, run to convergence: standard errors and z",
    )
    tight(
        "numbers(table[-1, 4])", lambda p: p.p_values()[1:], f"{what}, run to convergence: p-values"
    )
    return fit


def logistic(t: Topic) -> None:
    women = load("infert")
    y = women["case"]
    model = Glm(LOGIT, design(women["spontaneous"], women["induced"]), y)
    fit = canonical(
        t,
        "case ~ spontaneous + induced, binomial, infert",
        model,
        lambda mu: mp.fsum(mp.log(m if v else 1 - m) for v, m in zip(y, mu)),
        "Logistic",
    )
    fit.checker(t, "confint.default", STEP)(
        "numbers(exp(confint.default(fit)))",
        lambda p: [each(mp.exp, side) for side in p.limits()],
        "Wald's intervals of the odds ratios",
    )
    check_profile(
        t,
        "confint",
        "numbers(suppressMessages(confint(fit, 2)))",
        model.objective,
        fit.theta,
        1,
        "The interval from the profile likelihood, which is the default",
    )

    t.code("new <- data.frame(spontaneous = c(0, 2), induced = c(1, 0))")
    new = matrix([[1, 0, 1], [1, 2, 0]])

    def risk_se(p: GlmPoint) -> Array:
        return standard_errors(new @ p.cov @ new.T) * each(LOGIT.slope, new @ p.beta)

    close = fit.checker(t, "predict", NEWTON)
    close(
        "numbers(predict(fit, new))",
        lambda p: new @ p.beta,
        "Predicted log odds, which is the default",
    )
    close(
        'numbers(predict(fit, new, type = "response"))',
        lambda p: each(expit, new @ p.beta),
        "Predicted risks",
    )
    fit.checker(t, "predict", STEP)(
        'numbers(predict(fit, new, type = "response", se.fit = TRUE)$se.fit)',
        risk_se,
        "Their standard errors, by the delta method",
    )
    fit.checker(t, "residuals", NEWTON)(
        "numbers(residuals(fit)[c(1, 100)])",
        lambda p: [
            mp.sign(y[i] - p.mu[i]) * mp.sqrt(LOGIT.deviance(y[i], p.mu[i])) for i in (0, 99)
        ],
        "Deviance residuals, which are the default",
    )
    smaller = Glm(LOGIT, model.x[:, :2], y).fit()
    compare(
        t,
        "anova",
        'numbers(anova(fit, test = "Chisq")[3, c(2, 1, 5)])',
        smaller,
        fit,
        1,
        NEWTON,
        "The likelihood-ratio test of the last term: statistic, df and p",
    )
    compare(
        t,
        "anova",
        'numbers(anova(update(fit, ~ . - induced), fit, test = "Chisq")[2, c(4, 3, 5)])',
        smaller,
        fit,
        1,
        NEWTON,
        "The same from two models",
    )
    compare(
        t,
        "drop1",
        'numbers(drop1(fit, test = "Chisq")[3, c(4, 1, 5)])',
        smaller,
        fit,
        1,
        NEWTON,
        "The same by dropping the term",
    )


def grouped(t: Topic) -> None:
    doses, events, sizes = [0, 1, 2, 3, 4], [0, 4, 9, 13, 18], [20, 21, 19, 20, 22]
    t.code(
        "trial <- data.frame("
        + ", ".join(
            f"{name} = c({', '.join(map(str, values))})"
            for name, values in [("events", events), ("size", sizes)]
        )
        + ")\ntrial$dose <- 0:4"
    )
    data = (design(array(doses)), array(events) / array(sizes), array(sizes))
    formula = "cbind(events, size - events) ~ dose"
    canonical(
        t,
        f"{formula}, binomial, trial",
        Glm(LOGIT, *data),
        lambda mu: mp.fsum(map(mp.log, map(binomial_pmf, events, sizes, mu))),
        "Grouped, with a dose that has no events",
    )
    for link, family in [("probit", PROBIT), ("cloglog", CLOGLOG)]:
        check = Glm(family, *data).fit().checker(t, "glm", STEP)
        check(
            f'numbers(coef(summary(glm({formula}, binomial("{link}"), trial)))[, 1:2])',
            lambda p: [p.beta, p.se],
            f"The {link} link: coefficients, and standard errors from the expected information",
        )


def counts(t: Topic) -> None:
    looms, cars = load("warpbreaks"), load("mtcars")
    model = Glm(
        POISSON, design(*dummies(looms["wool"]), *dummies(looms["tension"])), looms["breaks"]
    )
    fit = canonical(
        t,
        "breaks ~ wool + tension, poisson, warpbreaks",
        model,
        lambda mu: mp.fsum(map(mp.log, map(poisson_pmf, looms["breaks"], mu))),
        "Poisson",
    )
    check = fit.checker(t, "glm", STEP)
    check(
        "numbers((quasi <- summary(update(fit, family = quasipoisson)))$dispersion)",
        lambda p: p.dispersion,
        "Quasi-Poisson: Pearson's dispersion",
    )
    check(
        "numbers(coef(quasi)[, 2])",
        lambda p: p.se * mp.sqrt(p.dispersion),
        "Quasi-Poisson: standard errors",
    )
    check(
        "numbers(coef(quasi)[-1, 4])",
        lambda p: [two_sided(z / mp.sqrt(p.dispersion), model.df) for z in (p.beta / p.se)[1:]],
        "Quasi-Poisson: p-values from t",
    )
    rates = Glm(POISSON, design(cars["vs"]), cars["carb"], offset=each(mp.log, cars["wt"]))
    canonical(
        t,
        "carb ~ vs + offset(log(wt)), poisson, mtcars",
        rates,
        lambda mu: mp.fsum(map(mp.log, map(poisson_pmf, cars["carb"], mu))),
        "Rates, with an offset",
    )
    check = Glm(GAMMA, design(cars["wt"]), cars["mpg"]).fit().checker(t, "glm", STEP)
    check(
        'numbers(coef(summary(glm(mpg ~ wt, Gamma("log"), mtcars)))[, 1:2])',
        lambda p: [p.beta, p.se * mp.sqrt(p.dispersion)],
        "Gamma with the log link: coefficients and standard errors",
    )


def build() -> Topic:
    t = Topic("stats", "glm", "Logistic, Poisson and other generalised linear models.")
    logistic(t)
    grouped(t)
    counts(t)
    return t
