"""Linear mixed models."""

from operator import itemgetter

from mpmath import mp

import growth
from suite import COUNTED, EXACT, Topic
from theory.arrays import array
from theory.distributions import f_sf
from theory.mixed import RepeatedFit
from theory.optimum import compare, search_rule
from theory.variance_intervals import Parameter, check_intervals

NLMINB = search_rule("nlminb", "nlminb()", "1e-10")


def variance_intervals(t: Topic, fit: RepeatedFit, what: str) -> None:
    residual, *effects = (Parameter(itemgetter(k), mp.exp) for k in range(min(3, len(fit.theta))))
    if len(effects) == 2:
        effects.append(Parameter(lambda theta: 2 * theta[3], lambda x: mp.tanh(x / 2)))
    check_intervals(
        t,
        fit,
        [effects, [residual]],
        '[c("reStruct", "sigma")]',
        f"{what}: standard deviations and any correlation, with intervals from the log and Fisher's z",
    )


def build() -> Topic:
    t = Topic("nlme", "lme", "Linear mixed models.")
    t.code(growth.R_CODE)
    n = len(growth.data()["child"])
    # Sex differs only between the 27 children. The intercept counts as within them.
    dfs = [n - 27 - 2, 27 - 2, n - 27 - 2, n - 27 - 2]
    for slope, effects, what in [
        (False, "1", "A random intercept"),
        (True, "time", "A random intercept and slope"),
    ]:
        fit = growth.by_time(slope)
        check, count = fit.checker(t, "lme", NLMINB), 4 + len(fit.theta)
        check(
            f"numbers((table <- coef(summary(fit <- lme(distance ~ sex * time, growth, ~ {effects} | child))))[, 1])",
            lambda p: p.beta,
            f"{what}, by REML as is the default: estimates",
        )
        check("numbers(table[, 2])", lambda p: p.se, f"{what}: standard errors")
        t.check(
            "lme",
            "numbers(table[, 3])",
            dfs,
            f"{what}: degrees of freedom, by nlme's rule of levels",
            EXACT,
            COUNTED,
        )
        check("numbers(table[c(2, 4), 5])", lambda p: p.p_values(dfs)[[1, 3]], f"{what}: p-values")
        check(
            "c(logLik(fit), AIC(fit), BIC(fit))",
            lambda p: [p.value, 2 * count - 2 * p.value, count * mp.log(n - 4) - 2 * p.value],
            f"{what}: restricted log-likelihood, AIC, and BIC on n - p observations",
        )
        check(
            "numbers(anova(fit)[-1, 3])",
            lambda p: p.sequential()[1:],
            f"{what}: F, by default sequential",
        )
        check(
            "numbers(anova(fit)[c(2, 4), 4])",
            lambda p: [f_sf(p.sequential()[k], 1, dfs[k]) for k in (1, 3)],
            f"{what}: p-values of those",
        )
        check(
            'numbers(anova(fit, type = "marginal")[-1, 3])',
            lambda p: ((p.beta / p.se) ** 2)[1:],
            f"{what}: marginal F",
        )
        fit.checker(t, "intervals", NLMINB)(
            "numbers(intervals(fit)$fixed[, -2])", lambda p: p.limits(dfs), f"{what}: 95% intervals"
        )
        variance_intervals(t, fit, what)
        fit.checker(t, "getVarCov", NLMINB)(
            "numbers(diag(g <- getVarCov(fit)), g[upper.tri(g)], sigma(fit)^2)",
            growth.components,
            f"{what}: variances, any covariance, and the residual variance",
        )
        fit.checker(t, "ranef", NLMINB)(
            "numbers(ranef(fit)[4, ])",
            lambda p: growth.predicted_effects(p, 4),
            f"{what}: the predicted effects of a child who dropped out",
        )
    fit.checker(t, "fixef", NLMINB)("numbers(fixef(fit))", lambda p: p.beta, "The fixed effects")
    check(
        "numbers(predict(fit)[1], predict(fit, level = 0)[1])",
        lambda p: [
            array([1, 0, -3, 0]) @ p.beta + own
            for own in (array([1, -3]) @ growth.predicted_effects(p, 1), 0)
        ],
        "A prediction for a child, which is the default, and for the population",
    )

    full, reduced = (growth.by_time(False, reml=False, interaction=both) for both in (True, False))
    check = full.checker(t, "lme", NLMINB)
    check(
        'numbers(fixef(fit <- lme(distance ~ sex * time, growth, ~ 1 | child, method = "ML")), logLik(fit))',
        lambda p: [p.beta, p.value],
        "Maximum likelihood: estimates and log-likelihood",
    )
    check("numbers(sqrt(diag(vcov(fit))))", lambda p: p.se, "Maximum likelihood: standard errors")
    check(
        "numbers(coef(summary(fit))[, 2])",
        lambda p: p.se * mp.sqrt(mp.mpf(n) / (n - 4)),
        "Those of summary(), which by convention multiplies the variances by n / (n - p)",
    )
    compare(
        t,
        "lme",
        "with(anova(update(fit, ~ sex + time), fit), c(L.Ratio[2], diff(df), `p-value`[2]))",
        reduced,
        full,
        1,
        NLMINB,
        "A likelihood-ratio test: statistic, df and p",
    )
    return t
