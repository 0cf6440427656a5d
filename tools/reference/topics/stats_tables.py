"""Tests on tables of counts."""

from itertools import product
from math import comb

import numpy as np
from mpmath import mp

from data import load
from suite import ROOT, TAIL, Tolerance, Topic, round_up
from theory.arrays import EPSILON, Array, Number, array, each, inverse, matrix
from theory.distributions import chisq_sf, interval, solve
from theory.proportions import expected_counts, pearson


def as_matrix(table: Array) -> str:
    return "rbind(" + ", ".join(f"c({', '.join(str(int(n)) for n in row)})" for row in table) + ")"


class Conditional:
    """The sum of the first cells of 2 x 2 tables, given their margins."""

    def __init__(self, tables: list[Array]) -> None:
        self.observed = int(sum(table[0, 0] for table in tables))
        self.ways = array([1])
        for table in tables:
            (a, b), (c, d) = table.astype(int).tolist()
            self.ways = np.convolve(
                self.ways, array(comb(a + b, k) * comb(c + d, a + c - k) for k in range(a + c + 1))
            )

    def pmf(self, odds_ratio: Number = 1) -> Array:
        weights = array(ways * odds_ratio**k for k, ways in enumerate(self.ways))
        return weights / mp.fsum(weights)

    def p_value(self) -> Number:
        pmf = self.pmf()
        return mp.fsum(pmf[pmf <= pmf[self.observed]])

    def estimate(self) -> Number:
        return solve(
            lambda r: mp.fdot(self.pmf(r), range(len(self.ways))), self.observed, 1e-3, 1e3
        )

    def lower(self) -> Number:
        return solve(lambda r: mp.fsum(self.pmf(r)[self.observed :]), mp.mpf("0.025"), 1e-3, 1e3)

    def upper(self) -> Number:
        return solve(
            lambda r: mp.fsum(self.pmf(r)[: self.observed + 1]), mp.mpf("0.025"), 1e-3, 1e3
        )


def searched(odds_ratio: Number) -> Tolerance:
    text = "R searches for the odds ratio, or its inverse if above 1, only to within 1.2e-4"
    return Tolerance("search", text, abs=round_up(EPSILON**0.25 * max(1, odds_ratio) ** 2))


def odds_ratio_checks(t: Topic, function: str, law: Conditional, what: str) -> None:
    for code, value, part in [
        ("estimate", law.estimate(), "conditional maximum-likelihood odds ratio"),
        ("conf.int[1]", law.lower(), "lower 95% limit"),
        ("conf.int[2]", law.upper(), "upper 95% limit"),
    ]:
        t.check(
            function, f"numbers(test${code})", value, f"{what}: the {part}", searched(value), ROOT
        )


def two_row_p(table: Array) -> Number:
    """Fisher's p of a table with two rows, from all tables with its margins."""
    totals, first = [int(n) for n in table.sum(axis=0)], [int(n) for n in table[0]]

    def ways(row: tuple[int, ...] | list[int]) -> Number:
        return mp.fprod(map(comb, totals, row))

    rows = (row for row in product(*(range(n + 1) for n in totals)) if sum(row) == sum(first))
    return mp.fsum(w for w in map(ways, rows) if w <= ways(first)) / comb(sum(totals), sum(first))


def mantel_haenszel(t: Topic) -> None:
    strata = [cells.reshape(2, 2).T for cells in load("UCBAdmissions")["Freq"].reshape(6, 4)]
    a, b, c, d = (array(s[i, j] for s in strata) for i, j in np.ndindex(2, 2))
    n = a + b + c + d
    excess = abs(sum(a - (a + b) * (a + c) / n))
    spread = sum((a + b) * (c + d) * (a + c) * (b + d) / (n**2 * (n - 1)))
    for options, correction, what in [
        ("", 0.5, "the continuity correction that is the default"),
        (", correct = FALSE", 0, "no correction"),
    ]:
        chi = (excess - correction) ** 2 / spread
        t.check(
            "mantelhaen.test",
            f"numbers((test <- mantelhaen.test(UCBAdmissions{options}))[quoted])",
            [chi, 1, chisq_sf(chi, 1)],
            f"Six strata, with {what}: statistic, df and p",
            TAIL,
        )
    r, s, p, q = a * d / n, b * c / n, (a + d) / n, (b + c) / n
    se = mp.sqrt(
        (
            sum(p * r) / sum(r) ** 2
            + sum(p * s + q * r) / (sum(r) * sum(s))
            + sum(q * s) / sum(s) ** 2
        )
        / 2
    )
    t.check(
        "mantelhaen.test",
        "numbers(test$estimate, test$conf.int)",
        [sum(r) / sum(s), each(mp.exp, interval(mp.log(sum(r) / sum(s)), se))],
        "The common odds ratio, with the interval of Robins, Breslow and Greenland",
    )

    cells = [2, 6, 8, 4, 0, 3, 7, 5, 4, 7, 5, 2]
    t.code(f"centres <- array(c({', '.join(map(str, cells))}), c(2, 2, 3))")
    law = Conditional([one.reshape(2, 2).T for one in array(cells).reshape(3, 4)])
    t.check(
        "mantelhaen.test",
        "(test <- mantelhaen.test(centres, exact = TRUE))$p.value",
        law.p_value(),
        "The exact test, with an empty cell",
    )
    odds_ratio_checks(t, "mantelhaen.test", law, "The exact test")

    excess, spread = 0, 0
    for cells in load("HairEyeColor")["Freq"].reshape(2, 16):
        table = cells.reshape(4, 4).T
        rows, columns = (
            (np.diag(m) * table.sum() - np.outer(m, m))[:3, :3]
            for m in (table.sum(axis=1), table.sum(axis=0))
        )
        excess = excess + (table - expected_counts(table))[:3, :3].ravel()
        spread = spread + np.kron(rows, columns) / (table.sum() ** 2 * (table.sum() - 1))
    chi = excess @ inverse(spread) @ excess
    t.check(
        "mantelhaen.test",
        "numbers(mantelhaen.test(HairEyeColor)[quoted])",
        [chi, 9, chisq_sf(chi, 9)],
        "General association in 4 x 4 tables: statistic, df and p",
        TAIL,
    )


def build() -> Topic:
    t = Topic("stats", "tables", "Chi-squared, Fisher, McNemar and Mantel-Haenszel tests.")
    response, grades = matrix([[12, 28], [23, 19]]), matrix([[14, 9, 7, 0], [6, 8, 10, 11]])
    empty, paired = matrix([[0, 15], [6, 10]]), matrix([[20, 7, 2], [3, 25, 9], [0, 4, 14]])
    named = {"response": response, "grades": grades, "empty": empty, "paired": paired}
    t.code(
        "\n".join(f"{name} <- {as_matrix(table)}" for name, table in named.items())
        + '\nquoted <- c("statistic", "parameter", "p.value")'
    )

    for code, chi, df, what in [
        (
            "response",
            pearson(response, 0.5),
            1,
            "A 2 x 2 table, with Yates's correction by default",
        ),
        ("response, correct = FALSE", pearson(response), 1, "A 2 x 2 table, with no correction"),
        ("grades", pearson(grades), 3, "A 2 x 4 table with an empty cell"),
        (
            "c(18, 25, 17, 40)",
            mp.fsum((n - 25) ** 2 for n in (18, 25, 17, 40)) / 25,
            3,
            "Goodness of fit to equal shares",
        ),
        ("c(30, 50, 20), p = c(1, 2, 1) / 4", mp.mpf(2), 2, "Goodness of fit to given shares"),
    ]:
        t.check(
            "chisq.test",
            f"numbers(chisq.test({code})[quoted])",
            [chi, df, chisq_sf(chi, df)],
            f"{what}: statistic, df and p",
            TAIL,
        )
    expected = expected_counts(grades)
    spread = expected * np.outer(
        1 - grades.sum(axis=1) / grades.sum(), 1 - grades.sum(axis=0) / grades.sum()
    )
    t.check("chisq.test", "numbers(chisq.test(grades)$expected)", expected, "Expected counts")
    t.check(
        "chisq.test",
        "chisq.test(grades)$stdres[1, ]",
        (grades - expected)[0] / each(mp.sqrt, spread[0]),
        "Standardised residuals",
    )
    cars = load("mtcars")
    crossed = matrix(
        [sum((cars["am"] == i) & (cars["vs"] == j)).item() for j in (0, 1)] for i in (0, 1)
    )
    t.check(
        "chisq.test",
        "chisq.test(mtcars$am, mtcars$vs)$p.value",
        chisq_sf(pearson(crossed, 0.5), 1),
        "From two vectors",
        TAIL,
    )

    law = Conditional([response])
    t.check(
        "fisher.test",
        "(test <- fisher.test(response))$p.value",
        law.p_value(),
        "The two-sided p, by R's convention the sum over tables that are no more likely",
    )
    odds_ratio_checks(t, "fisher.test", law, "An odds ratio below 1")
    t.check(
        "fisher.test",
        'fisher.test(response, alternative = "less")$p.value',
        mp.fsum(law.pmf()[:13]),
        "The lower one-sided p",
    )
    t.check(
        "fisher.test",
        'fisher.test(response, alternative = "greater")$p.value',
        mp.fsum(law.pmf()[12:]),
        "The upper one-sided p",
    )
    law = Conditional([crossed])
    t.check(
        "fisher.test",
        "(test <- fisher.test(mtcars$am, mtcars$vs))$p.value",
        law.p_value(),
        "From two vectors",
    )
    odds_ratio_checks(t, "fisher.test", law, "An odds ratio above 1")
    law = Conditional([empty])
    t.check(
        "fisher.test",
        "numbers((test <- fisher.test(empty))$p.value, test$estimate, test$conf.int[1])",
        [law.p_value(), 0, 0],
        "With an empty cell: p, odds ratio and lower limit",
    )
    t.check(
        "fisher.test",
        "test$conf.int[2]",
        law.upper(),
        "With an empty cell: the upper limit",
        searched(law.upper()),
        ROOT,
    )
    t.check(
        "fisher.test",
        "fisher.test(grades)$p.value",
        two_row_p(grades),
        "A 2 x 4 table with an empty cell",
        TAIL,
    )

    for code, chi, df, what in [
        (
            "response",
            mp.mpf((28 - 23 - 1) ** 2) / (28 + 23),
            1,
            "McNemar's test, corrected by default",
        ),
        (
            "response, correct = FALSE",
            mp.mpf((28 - 23) ** 2) / (28 + 23),
            1,
            "McNemar's test, with no correction",
        ),
        (
            "paired",
            mp.fsum(
                (paired[i, j] - paired[j, i]) ** 2 / (paired[i, j] + paired[j, i])
                for i in range(3)
                for j in range(i)
            ),
            3,
            "Bowker's test of symmetry, with an empty cell",
        ),
    ]:
        t.check(
            "mcnemar.test",
            f"numbers(mcnemar.test({code})[quoted])",
            [chi, df, chisq_sf(chi, df)],
            f"{what}: statistic, df and p",
            TAIL,
        )
    mantel_haenszel(t)
    return t
