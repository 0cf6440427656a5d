"""Least-squares means of a mixed model for repeated measures."""

from mpmath import mp

import growth
from suite import Topic
from theory import structures
from theory.arrays import Array, array, matrix
from theory.distributions import interval, two_sided
from theory.mixed import State
from theory.optimum import search_rule


def build() -> Topic:
    t = Topic(
        "mmrm", "ls-means", "Least-squares means of repeated measures. This needs emmeans too."
    )
    t.code("suppressMessages(library(emmeans))")
    t.code(growth.R_CODE + "    model <- distance ~ sex * visit + us(visit | child)")
    fit = growth.by_visit(structures.unstructured, 4, 6)
    check = fit.checker(t, "mmrm", search_rule("lbfgsb", "L-BFGS-B", "2.2e-9"))
    boys, difference = array([1, 0, 0, 0, 1, 0, 0, 0]), growth.LAST_VISIT

    def row(p: State, weights: Array) -> list:
        estimate, se, df = (
            weights @ p.beta,
            mp.sqrt(weights @ p.cov @ weights),
            fit.satterthwaite(weights) * p.stretch,
        )
        return [
            estimate,
            se,
            df,
            *interval(estimate, se, df),
            estimate / se,
            two_sided(estimate / se, df),
        ]

    means = (boys, boys + difference)
    check(
        "numbers((means <- summary(grid <- emmeans(mmrm(model, growth), ~ sex | visit)))[7:8, 3:4])",
        lambda p: matrix(row(p, one)[:2] for one in means),
        "Means at the last visit, and their standard errors",
    )
    check(
        "means$df[7:8]",
        lambda p: [row(p, one)[2] for one in means],
        "Their df, after Satterthwaite",
    )
    check(
        "numbers(means[7:8, 6:7])",
        lambda p: matrix(row(p, one)[3:5] for one in means),
        "Their 95% intervals",
    )
    check(
        "numbers((change <- summary(pairs(grid, reverse = TRUE), infer = TRUE))[4, 3:4])",
        lambda p: row(p, difference)[:2],
        "Their difference, and its standard error",
    )
    check("numbers(change[4, 6:7])", lambda p: row(p, difference)[3:5], "Its 95% interval")
    check(
        "numbers(change[4, c(5, 8, 9)])",
        lambda p: [row(p, difference)[k] for k in (2, 5, 6)],
        "Its df, t and p",
    )
    return t
