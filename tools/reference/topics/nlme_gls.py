"""Generalised least squares."""

from mpmath import mp

import growth
from suite import Topic
from theory import structures
from theory.arrays import Array, Number
from theory.distributions import f_sf
from theory.glm import expit
from theory.mixed import RepeatedFit
from theory.optimum import search_rule
from theory.variance_intervals import Parameter, check_intervals

NLMINB = search_rule("nlminb", "nlminb()", "1e-10")
LEAST_CORRELATION = {
    "corCompSymm": -mp.one / 3,
    "varIdent": -mp.one / 3,
    "corAR1": -1,
    "corCAR1": 0,
}
UNEQUAL = ", varIdent(form = ~ 1 | visit)"


def variance_intervals(t: Topic, fit: RepeatedFit, least: Number, what: str) -> None:
    """nlme takes the logit of where the correlation lies between its least value and 1."""

    def logit(theta: Array) -> Number:
        return mp.log((mp.tanh(theta[-1]) - least) / (1 - mp.tanh(theta[-1])))

    def ratio(visit: int) -> Parameter:
        return Parameter(lambda theta: theta[visit] - theta[0], mp.exp)

    correlation = Parameter(logit, lambda x: least + (1 - least) * expit(x))
    ratios = [ratio(visit) for visit in range(1, len(fit.theta) - 1)]
    check_intervals(
        t,
        fit,
        [[correlation], ratios, [Parameter(lambda theta: theta[0], mp.exp)]],
        "[-1]",
        f"{what}: the correlation, any ratios of standard deviations, and sigma, with their intervals",
    )


def build() -> Topic:
    t = Topic("nlme", "gls", "Repeated measures, with the usual structures of covariance.")
    t.code(growth.R_CODE + "    model <- distance ~ sex * visit")
    df = len(growth.data()["child"]) - 8
    for name, arguments, structure, sds, others, what in [
        (
            "corCompSymm",
            "corCompSymm(form = ~ 1 | child)",
            structures.compound_symmetry,
            1,
            1,
            "Compound symmetry",
        ),
        (
            "varIdent",
            "corCompSymm(form = ~ 1 | child)" + UNEQUAL,
            structures.compound_symmetry,
            4,
            1,
            "Compound symmetry, with a variance for each visit",
        ),
        (
            "corAR1",
            "corAR1(form = ~ step | child)",
            structures.autoregressive,
            1,
            1,
            "First-order autoregression, across missed visits",
        ),
        (
            "corCAR1",
            "corCAR1(form = ~ step | child)",
            structures.autoregressive,
            1,
            1,
            "The same in continuous time",
        ),
        (
            "corExp",
            "corExp(form = ~ time | child)",
            structures.autoregressive,
            1,
            1,
            "The same as an exponential decay",
        ),
        (
            "corARMA",
            "corARMA(form = ~ step | child, p = 3)",
            structures.toeplitz,
            1,
            3,
            "Toeplitz, as an autoregression of order 3",
        ),
        (
            "corSymm",
            "corSymm(form = ~ step | child)" + UNEQUAL,
            structures.unstructured,
            4,
            6,
            "Unstructured",
        ),
    ]:
        fit = growth.by_visit(structure, sds, others)
        check, count = fit.checker(t, "gls", NLMINB), 8 + sds + others
        fit.checker(t, name, NLMINB)(
            f"c(logLik(fit <- gls(model, growth, {arguments})), AIC(fit), BIC(fit))",
            lambda p: [p.value, 2 * count - 2 * p.value, count * mp.log(df) - 2 * p.value],
            f"{what}: restricted log-likelihood, AIC, and BIC on n - p observations",
        )
        check("numbers(coef(fit))", lambda p: p.beta, f"{what}: estimates")
        check("numbers(coef(summary(fit))[, 2])", lambda p: p.se, f"{what}: standard errors")
        fit.checker(t, "getVarCov", NLMINB)(
            "numbers(getVarCov(fit, individual = 1)[, c(1, 4)])",
            lambda p: p.sigma[:, [0, 3]],
            f"{what}: covariances of the first and the last visit",
        )
        if name in LEAST_CORRELATION:
            variance_intervals(t, fit, LEAST_CORRELATION[name], what)
    check(
        "numbers(coef(summary(fit))[c(2, 8), 4])",
        lambda p: p.p_values([df] * 8)[[1, 7]],
        "Unstructured: p-values, by nlme's convention on n - p degrees of freedom",
    )
    check(
        "numbers(anova(fit)[4, ])",
        lambda p: [3, p.wald(growth.INTERACTION), f_sf(p.wald(growth.INTERACTION), 3, df)],
        "Unstructured: df, F and p of the interaction",
    )
    fit.checker(t, "intervals", NLMINB)(
        "numbers(intervals(fit)$coef[, -2])",
        lambda p: p.limits([df] * 8),
        "Unstructured: 95% intervals",
    )
    full = growth.by_visit(structures.compound_symmetry, 1, 1, reml=False)
    full.checker(t, "gls", NLMINB)(
        'numbers(coef(fit <- gls(model, growth, corCompSymm(form = ~ 1 | child), method = "ML")), logLik(fit))',
        lambda p: [p.beta, p.value],
        "Maximum likelihood: estimates and log-likelihood",
    )
    return t
