"""Mixed models for repeated measures."""

from mpmath import mp

import growth
from suite import COUNTED, EXACT, Topic
from theory import structures
from theory.arrays import Array, Number, array, identity, matrix, standard_errors
from theory.distributions import f_sf, two_sided
from theory.mixed import RepeatedFit, State
from theory.optimum import Rule, search_rule

DEFAULT = search_rule("lbfgsb", "L-BFGS-B", "2.2e-9")
CONVERGED = search_rule("converged", "BFGS", "1e-14")
TIGHT = 'optimizer = "BFGS", optimizer_control = tight'
LAST = growth.LAST_VISIT


def contrast(fit: RepeatedFit, p: State, added: Array | int = 0) -> list[Number]:
    """The estimate, standard error, df, t and p of the difference at the last visit."""
    estimate, se = LAST @ p.beta, mp.sqrt(LAST @ (p.cov + added * p.stretch) @ LAST)
    df = fit.satterthwaite(LAST) * p.stretch
    return [estimate, se, df, estimate / se, two_sided(estimate / se, df)]


def joint_df(fit: RepeatedFit, rows: Array) -> Number:
    """Fai and Cornelius match the mean of F, from Satterthwaite's df on the principal axes."""
    _, vectors = mp.eigsy(mp.matrix((rows @ fit.best.cov @ rows.T).tolist()))
    total = mp.fsum(
        df / (df - 2) for df in map(fit.satterthwaite, matrix(vectors.T.tolist()) @ rows)
    )
    return 2 * total / (total - len(rows))


def basics(t: Topic, fit: RepeatedFit, arguments: str, rule: Rule, what: str) -> None:
    check, count = fit.checker(t, "mmrm", rule), len(fit.theta)
    check(f"numbers(coef(fit <- mmrm({arguments})))", lambda p: p.beta, f"{what}: estimates")
    check(
        "c(logLik(fit), AIC(fit), BIC(fit))",
        lambda p: [p.value, 2 * count - 2 * p.value, count * mp.log(27) - 2 * p.value],
        f"{what}: restricted log-likelihood, and AIC and BIC, which count only the parameters of the covariance, and subjects",
    )
    check = fit.checker(t, "df_1d", rule)
    check(
        "numbers(df_1d(fit, last)[1:2])",
        lambda p: contrast(fit, p)[:2],
        f"{what}: the difference at the last visit, and its standard error",
    )
    check(
        "numbers(df_1d(fit, last)[3:5])",
        lambda p: contrast(fit, p)[2:],
        f"{what}: Satterthwaite's df of that, t and p",
    )


def unstructured(t: Topic) -> None:
    fit = growth.by_visit(structures.unstructured, 4, 6)
    dfs, df = array(map(fit.satterthwaite, identity(8))), joint_df(fit, growth.INTERACTION)
    t.code(
        "model <- distance ~ sex * visit + us(visit | child)\ntight <- list(reltol = 1e-14, maxit = 1000)"
    )
    for option, rule, what in [
        ("", DEFAULT, "Unstructured, with the defaults"),
        (f", {TIGHT}", CONVERGED, "Unstructured, run to convergence"),
    ]:
        basics(t, fit, f"model, growth{option}", rule, what)
        check = fit.checker(t, "mmrm", rule)
        check("numbers(coef(summary(fit))[, 2])", lambda p: p.se, f"{what}: standard errors")
        check(
            "numbers(coef(summary(fit))[, 3])",
            lambda p: dfs * p.stretch,
            f"{what}: Satterthwaite's df",
        )
        check(
            "numbers(coef(summary(fit))[c(2, 8), 5])",
            lambda p: p.p_values(dfs * p.stretch)[[1, 7]],
            f"{what}: p-values",
        )
        check(
            "numbers(confint(fit))", lambda p: p.limits(dfs * p.stretch), f"{what}: 95% intervals"
        )
        fit.checker(t, "VarCorr", rule)(
            "numbers(VarCorr(fit)[, c(1, 4)])",
            lambda p: p.sigma[:, [0, 3]],
            f"{what}: covariances of the first and the last visit",
        )
        fit.checker(t, "df_md", rule)(
            "numbers(df_md(fit, diag(8)[6:8, ]))",
            lambda p: [
                3,
                df * p.stretch,
                p.wald(growth.INTERACTION),
                f_sf(p.wald(growth.INTERACTION), 3, df * p.stretch),
            ],
            f"{what}: both df, F and p of the interaction",
        )

    for option, linear, what in [
        ("", False, "in mmrm's parameters"),
        (', vcov = "Kenward-Roger-Linear"', True, "without second derivatives of the covariance"),
    ]:
        added = fit.kenward_roger(linear)
        fit.checker(t, "df_1d", CONVERGED)(
            f'numbers(df_1d(mmrm(model, growth, {TIGHT}, method = "Kenward-Roger"{option}), last))',
            lambda p: contrast(fit, p, added),
            f"Kenward and Roger, {what}: estimate, standard error, df, t and p",
        )
    fit.checker(t, "mmrm", CONVERGED)(
        f'numbers(coef(summary(mmrm(model, growth, {TIGHT}, vcov = "Empirical")))[, 2])',
        lambda p: standard_errors(p.sandwich()),
        "Sandwich standard errors",
    )
    n = len(growth.data()["child"])
    t.check(
        "mmrm",
        'numbers(coef(summary(mmrm(model, growth, method = "Between-Within")))[2:3, 3])',
        [27 - 2, n - 27 - 6],
        "Degrees of freedom between and within subjects",
        EXACT,
        COUNTED,
    )


def build() -> Topic:
    t = Topic("mmrm", "mmrm", "Mixed models for repeated measures.")
    t.code(
        growth.R_CODE
        + "    # The difference between the sexes at the last visit.\n    last <- c(0, 1, 0, 0, 0, 0, 0, 1)"
    )
    unstructured(t)
    for term, structure, sds, others, what in [
        ("cs(visit | child)", structures.compound_symmetry, 1, 1, "Compound symmetry"),
        (
            "csh(visit | child)",
            structures.compound_symmetry,
            4,
            1,
            "Compound symmetry, with a variance for each visit",
        ),
        ("ar1(visit | child)", structures.autoregressive, 1, 1, "First-order autoregression"),
        (
            "ar1h(visit | child)",
            structures.autoregressive,
            4,
            1,
            "Autoregression, with a variance for each visit",
        ),
        ("toep(visit | child)", structures.toeplitz, 1, 3, "Toeplitz"),
        ("ad(visit | child)", structures.antedependence, 1, 3, "Antedependence"),
        ("sp_exp(time | child)", structures.autoregressive, 1, 1, "Exponential decay in time"),
    ]:
        fit = growth.by_visit(structure, sds, others)
        basics(t, fit, f"distance ~ sex * visit + {term}, growth", DEFAULT, what)
        fit.checker(t, "df_1d", CONVERGED)(
            f"numbers(df_1d(mmrm(distance ~ sex * visit + {term}, growth, {TIGHT}), last))",
            lambda p: contrast(fit, p),
            f"{what}, run to convergence: that difference, its standard error, df, t and p",
        )
    full = growth.by_visit(structures.compound_symmetry, 1, 1, reml=False)
    full.checker(t, "mmrm", DEFAULT)(
        "numbers(coef(fit <- mmrm(distance ~ sex * visit + cs(visit | child), growth, reml = FALSE)), logLik(fit))",
        lambda p: [p.beta, p.value],
        "Maximum likelihood: estimates and log-likelihood",
    )
    return t
