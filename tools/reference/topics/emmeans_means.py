"""Estimated marginal means."""

from collections.abc import Callable

from mpmath import mp

import growth
from data import design, dummies, load
from suite import TAIL, Tolerance, Topic
from theory.arrays import (
    Array,
    Number,
    array,
    each,
    identity,
    inverse,
    matrix,
    mean,
    standard_errors,
)
from theory.distributions import interval, t_sf, two_sided
from theory.glm import LOGIT, POISSON, Glm, expit
from theory.linear import LeastSquares
from theory.multiplicity import ADJUSTMENTS, bonferroni, holm
from theory.optimum import Point, search_rule
from theory.studentised import RANGE, RANGE_AREA, range_cdf, range_margin, range_quantile

PAIRS = matrix([[1, -1, 0], [1, 0, -1], [0, 1, -1]])


def ancova(t: Topic) -> None:
    cars = load("mtcars")
    t.code(
        "cars <- transform(mtcars, cyl = factor(cyl), am = factor(am))\nfit <- lm(mpg ~ wt + am + cyl, cars)"
    )
    fit = LeastSquares(design(cars["wt"], cars["am"], *dummies(cars["cyl"])), cars["mpg"])
    df = fit.df

    def grid(weight: Number = mean(cars["wt"]), manual: Number = 0.5) -> Array:
        return matrix([1, weight, manual, k == 1, k == 2] for k in range(3))

    def p_values(rows: Array) -> Array:
        return array(two_sided(estimate / se, df) for estimate, se in zip(*fit.combine(rows)))

    for option, rows, what in [
        (
            ', weights = "proportional"',
            grid(manual=mean(cars["am"])),
            "weighted by the observed shares",
        ),
        (", at = list(wt = 3)", grid(weight=3), "at a chosen covariate"),
        ("", grid(), "by default at the mean covariate, with equal weights"),
    ]:
        means, se = fit.combine(rows)
        t.check(
            "emmeans",
            f"numbers(summary(means <- emmeans(fit, ~ cyl{option}))[2:6])",
            [means, se, [df] * 3, interval(means, se, df)],
            f"Means {what}: estimates, standard errors, df and 95% intervals",
            TAIL,
        )
    t.check(
        "emmeans",
        "numbers(confint(means, level = 0.9)[5:6])",
        interval(means, se, df, 0.9),
        "90% intervals",
        TAIL,
    )
    t.check(
        "ref_grid",
        "predict(ref_grid(fit))",
        [grid(manual=am)[k] @ fit.beta for k in range(3) for am in (0, 1)],
        "The predictions in each cell",
    )

    rows = PAIRS @ grid()
    differences, se = fit.combine(rows)
    t.check(
        "contrast",
        'numbers((pairwise <- summary(contrast(means, "pairwise"), infer = TRUE))[c(2:4, 7)])',
        [differences, se, [df] * 3, differences / se],
        "Pairwise differences, standard errors, df and t",
    )
    t.check(
        "contrast",
        "pairwise$p.value",
        [1 - range_cdf(abs(z) * mp.sqrt(2), 3, df) for z in differences / se],
        "Their p-values, by default after Tukey",
        RANGE_AREA,
        RANGE,
    )
    margin = se * range_quantile(0.95, 3, df) / mp.sqrt(2)
    bound = range_margin(max(se) / mp.sqrt(2))
    t.check(
        "contrast",
        "numbers(pairwise[5:6])",
        [differences - margin, differences + margin],
        "Tukey's intervals",
        bound,
        RANGE,
    )
    raw = p_values(rows)
    adjustments: dict[str, Callable[[Array], Array]] = {
        "none": lambda p: p,
        "bonferroni": bonferroni,
        "holm": holm,
        "sidak": lambda p: 1 - (1 - p) ** 3,
    }
    for name, adjust in adjustments.items():
        t.check(
            "contrast",
            f'summary(contrast(means, "pairwise"), adjust = "{name}")$p.value',
            adjust(raw),
            f"P-values with the adjustment '{name}'",
            TAIL,
        )
    t.check(
        "contrast",
        'numbers(confint(pairs(means), adjust = "bonferroni")[5:6])',
        interval(differences, se, df, 1 - mp.mpf("0.05") / 3),
        "Bonferroni's intervals",
        TAIL,
    )
    for method, weights, what in [
        ('"trt.vs.ctrl"', -PAIRS[:2], "Each against the first level"),
        ('"consec"', -PAIRS[[0, 2]], "Each against the one before"),
        ('"revpairwise"', -PAIRS, "Later against earlier levels"),
        ('"poly"', matrix([[-1, 0, 1], [1, -2, 1]]), "Linear and quadratic trend"),
        (
            "list(pooled = c(-1, 0.5, 0.5))",
            matrix([[-1, 0.5, 0.5]]),
            "A contrast that is written out",
        ),
    ]:
        t.check(
            "contrast",
            f'numbers(summary(contrast(means, {method}), adjust = "none")[c(2, 3, 6)])',
            [fit.combine(weights @ grid()), p_values(weights @ grid())],
            f"{what}: estimates, standard errors and p",
            TAIL,
        )
    effects = (identity(3) - mp.one / 3) @ grid()
    t.check(
        "contrast",
        "numbers(summary(contrast(means))[c(2, 3, 6)])",
        [fit.combine(effects), ADJUSTMENTS["BH"](p_values(effects))],
        "The default, which is each against the mean, with the false discovery rate: estimates, standard errors and p",
        TAIL,
    )
    t.check(
        "test",
        "test(means)$p.value",
        p_values(grid()),
        "Two-sided tests against zero, which is the default",
        TAIL,
    )
    t.check(
        "test",
        'test(pairs(means), delta = 2, side = "noninferiority", adjust = "none")$p.value',
        [t_sf(z, df) for z in (differences + 2) / se],
        "Non-inferiority at a margin of 2",
        TAIL,
    )
    t.check(
        "test",
        'test(pairs(means), delta = 5, side = "equivalence", adjust = "none")$p.value',
        [t_sf(z, df) for z in (5 - abs(differences)) / se],
        "Equivalence within 5, by two one-sided tests",
        TAIL,
    )
    sizes = differences / mp.sqrt(fit.variance)
    t.check(
        "eff_size",
        "numbers(summary(eff_size(means, sigma(fit), df.residual(fit)))[2:3])",
        [sizes, each(mp.sqrt, se**2 / fit.variance + sizes**2 / (2 * df))],
        "Effect sizes, with standard errors that allow for the error of sigma",
    )

    cyl = dummies(cars["cyl"])
    slopes = LeastSquares(design(*cyl, cars["wt"], *(cars["wt"] * c for c in cyl)), cars["mpg"])
    t.check(
        "emtrends",
        'numbers(summary(emtrends(lm(mpg ~ cyl * wt, cars), ~ cyl, "wt"))[2:3])',
        slopes.combine(matrix([0, 0, 0, 1, k == 1, k == 2] for k in range(3))),
        "The slope in each group, and its standard error",
        Tolerance(
            "quotient",
            "a difference over 1/1000 of the range loses 3 digits more than the 4 of a closed form",
            rel=1e-9,
        ),
    )

    cells = LeastSquares(design(cars["am"], *cyl, *(cars["am"] * c for c in cyl)), cars["mpg"])
    third, tests = mp.one / 3, []
    for rows in (
        [[0, 1, 0, 0, third, third]],
        [[0, 0, 1, 0, 0.5, 0], [0, 0, 0, 1, 0, 0.5]],
        [[0, 0, 0, 0, 1, 0], [0, 0, 0, 0, 0, 1]],
    ):
        estimates = matrix(rows) @ cells.beta
        tests.append(
            cells.f_test(
                estimates @ inverse(matrix(rows) @ cells.unscaled @ matrix(rows).T) @ estimates,
                len(rows),
            )
        )
    f, p = zip(*tests)
    t.check(
        "joint_tests",
        "numbers((tests <- joint_tests(lm(mpg ~ am * cyl, cars)))[2:4])",
        [1, 2, 2, [cells.df] * 3, f],
        "Type III tests: both df, and F",
        Tolerance("rounded", "emmeans rounds F to three decimals", abs=5e-4),
    )
    t.check("joint_tests", "tests$p.value", p, "Type III tests: p-values", TAIL)
    by_gear = [
        [cars["mpg"][(cars["cyl"] == c) & (cars["gear"] == g)] for g in (3, 4, 5)] for c in (4, 6)
    ]
    t.check(
        "emmeans",
        "suppressMessages(predict(emmeans(lm(mpg ~ cyl * factor(gear), cars), ~ cyl)))",
        [[mean(map(mean, row)) for row in by_gear], None],
        "A mean over an empty cell cannot be estimated",
    )

    logs = LeastSquares(design(*cyl), each(mp.log, cars["mpg"]))
    estimate, se = logs.combine(matrix([[0, -1, 0]]))
    t.check(
        "contrast",
        'numbers(confint(pairs(emmeans(lm(log(mpg) ~ cyl, cars), ~ cyl, type = "response")), level = 0.9, adjust = "none")[1, c(2, 5, 6)])',
        [mp.exp(one[0]) for one in (estimate, *interval(estimate, se, logs.df, 0.9))],
        "A ratio of geometric means with its 90% interval, as for bioequivalence",
    )


def generalised(t: Topic) -> None:
    women, looms = load("infert"), load("warpbreaks")
    rule = search_rule("scoring", "glm()", "1e-14")
    t.code(
        "logistic <- glm(case ~ induced + factor(spontaneous), binomial, infert, epsilon = 1e-14)"
    )
    fit = Glm(LOGIT, design(women["induced"], *dummies(women["spontaneous"])), women["case"]).fit()
    grid = matrix([1, mean(women["induced"]), k == 1, k == 2] for k in range(3))

    def back(p: Point, rows: Array, forth: Callable[[Number], Number]) -> list:
        """Estimates, standard errors by the delta method, and limits from the scale of the link."""
        eta, se = rows @ p.beta, standard_errors(rows @ p.cov @ rows.T)
        return [
            each(forth, eta),
            se * array(mp.diff(forth, one) for one in eta),
            *(each(forth, side) for side in interval(eta, se)),
        ]

    def risk_differences(p: Point) -> list[Array]:
        slopes = PAIRS @ (grid * each(LOGIT.slope, grid @ p.beta)[:, None])
        return [PAIRS @ each(expit, grid @ p.beta), standard_errors(slopes @ p.cov @ slopes.T)]

    fit.checker(t, "emmeans", rule)(
        'numbers(summary(risks <- emmeans(logistic, ~ spontaneous, type = "response"))[c(2, 3, 5, 6)])',
        lambda p: back(p, grid, expit),
        "Risks, standard errors and intervals",
    )
    fit.checker(t, "contrast", rule)(
        'numbers(confint(contrast(risks, "pairwise"), adjust = "none")[c(2, 3, 5, 6)])',
        lambda p: back(p, PAIRS @ grid, mp.exp),
        "Odds ratios, standard errors and intervals",
    )
    fit.checker(t, "regrid", rule)(
        "numbers(summary(pairs(regrid(risks)))[2:3])",
        risk_differences,
        "Risk differences and their standard errors",
    )
    t.code("counts <- glm(breaks ~ wool + tension, poisson, warpbreaks, epsilon = 1e-14)")
    fit = Glm(
        POISSON, design(*dummies(looms["wool"]), *dummies(looms["tension"])), looms["breaks"]
    ).fit()
    rows = matrix([1, k, mp.one / 3, mp.one / 3] for k in (0, 1))
    fit.checker(t, "emmeans", rule)(
        'numbers(summary(emmeans(counts, ~ wool), type = "response")[c(2, 3, 5, 6)])',
        lambda p: back(p, rows, mp.exp),
        "Rates, averaged on the log scale, with standard errors and intervals",
    )


def mixed(t: Topic) -> None:
    t.code(growth.R_CODE + "    mixed <- nlme::lme(distance ~ sex * time, growth, ~ 1 | child)")
    check = growth.by_time(False).checker(t, "emmeans", search_rule("nlminb", "nlminb()", "1e-10"))
    rows = matrix([[1, 0, 3, 0], [1, 1, 3, 3]])
    check(
        "numbers(summary(emmeans(mixed, ~ sex | time, at = list(time = 3)))[3:4])",
        lambda p: [rows @ p.beta, standard_errors(rows @ p.cov @ rows.T)],
        "Means of a mixed model, and their standard errors",
    )


def build() -> Topic:
    t = Topic("emmeans", "means", "Estimated marginal means and their contrasts.")
    ancova(t)
    generalised(t)
    mixed(t)
    return t
