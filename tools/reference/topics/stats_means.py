"""Tests of means and variances."""

from mpmath import mp

from data import complete, load, split
from suite import TAIL, Defect, Topic
from theory.arrays import Array, Number, array, mean, variance
from theory.distributions import chisq_sf, critical, f_quantile, f_sf, interval, t_sf, two_sided
from theory.samples import one_sample, pooled_variance, student, welch


def variance_ratio(x: Array, y: Array) -> list[Number]:
    """For an x of the greater variance."""
    ratio, dfs = variance(x) / variance(y), (len(x) - 1, len(y) - 1)
    return [
        ratio,
        *dfs,
        2 * f_sf(ratio, *dfs),
        *(ratio / f_quantile(p, *dfs) for p in (0.975, 0.025)),
    ]


def t_tests(t: Topic) -> None:
    teeth, sleep, air = load("ToothGrowth"), load("sleep"), complete(load("airquality"), "Ozone")
    juice, acid = split(teeth["len"], teeth["supp"])
    first, second = split(sleep["extra"], sleep["group"])
    may, _, _, august, _ = split(air["Ozone"], air["Month"])
    t.code("""
        first <- sleep$extra[1:10]
        second <- sleep$extra[11:20]
        may <- airquality$Ozone[airquality$Month == 5]
        august <- airquality$Ozone[airquality$Month == 8]
        quoted <- c("statistic", "parameter", "p.value")
    """)
    for arguments, (estimate, se, df), means, what in [
        (
            "len ~ supp, ToothGrowth",
            welch(juice, acid),
            [mean(juice), mean(acid)],
            "Welch's test, which is the default",
        ),
        (
            "may, august",
            welch(may, august),
            [mean(may), mean(august)],
            "Welch's test with missing values",
        ),
        (
            "may, second, var.equal = TRUE",
            student(may, second),
            [mean(may), mean(second)],
            "Student's test on groups of unequal size",
        ),
        ("first", one_sample(first), mean(first), "The test of one sample"),
        (
            "second, first, paired = TRUE",
            one_sample(second - first),
            mean(second - first),
            "The paired test",
        ),
    ]:
        t.check(
            "t.test",
            f"numbers((test <- t.test({arguments}))[quoted])",
            [estimate / se, df, two_sided(estimate / se, df)],
            f"{what}: t, df and p",
            TAIL,
        )
        t.check(
            "t.test",
            "numbers(test$estimate, test$stderr, test$conf.int)",
            [means, se, interval(estimate, se, df)],
            f"{what}: means, standard error and 95% interval",
            TAIL,
        )
    estimate, se, df = welch(juice, acid)
    margin = critical(0.9, df) * se
    for options, expected, what in [
        (
            'mu = -1, alternative = "greater"',
            [t_sf((estimate + 1) / se, df), estimate - margin, mp.inf],
            "Non-inferiority at a margin of 1",
        ),
        (
            'mu = 8, alternative = "less"',
            [t_sf((8 - estimate) / se, df), -mp.inf, estimate + margin],
            "The other side, against 8",
        ),
        (
            "conf.level = 0.9",
            [two_sided(estimate / se, df), estimate - margin, estimate + margin],
            "A 90% level",
        ),
    ]:
        t.check(
            "t.test",
            f'numbers(t.test(len ~ supp, ToothGrowth, {options})[c("p.value", "conf.int")])',
            expected,
            f"{what}: p and interval",
            TAIL,
        )
    estimate, se, df = one_sample(first)
    t.check(
        "t.test",
        'numbers(t.test(first, mu = 2)[c("p.value", "conf.int")])',
        [two_sided((estimate - 2) / se, df), interval(estimate, se, df)],
        "One sample against 2: p and interval",
        TAIL,
    )

    t.check(
        "var.test",
        'numbers(var.test(second, first)[c(quoted, "conf.int")])',
        variance_ratio(second, first),
        "The ratio of two variances: F, df, p and interval",
        TAIL,
    )
    right = variance_ratio(may, second)
    wrong = [*right[:3], 2 * (1 - float(1 - right[3] / 2)), *right[4:]]
    defect = Defect(
        "the upper tail is taken as 1 less the lower, so a small p loses digits and can be 0", wrong
    )
    t.check(
        "var.test",
        'numbers(var.test(may, second)[c(quoted, "conf.int")])',
        right,
        "The same, far in the upper tail",
        TAIL,
        defect=defect,
    )


def build() -> Topic:
    t = Topic("stats", "means", "t tests, and other tests of means and variances.")
    t_tests(t)
    chicks = load("chickwts")
    groups = split(chicks["weight"], chicks["feed"])
    k, sizes, means = len(groups), array(map(len, groups)), array(map(mean, groups))
    variances, (pooled, df) = array(map(variance, groups)), pooled_variance(groups)

    weights = sizes / variances
    spread = mp.fsum((1 - weights / sum(weights)) ** 2 / (sizes - 1)) / (k**2 - 1)
    between = mp.fdot(weights, (means - mp.fdot(weights, means) / sum(weights)) ** 2) / (k - 1)
    f = between / (1 + 2 * (k - 2) * spread)
    t.check(
        "oneway.test",
        "numbers(oneway.test(weight ~ feed, chickwts)[quoted])",
        [f, k - 1, 1 / (3 * spread), f_sf(f, k - 1, 1 / (3 * spread))],
        "Welch's analysis of variance, which is the default: F, df and p",
        TAIL,
    )
    f = mp.fdot(sizes, (means - mean(chicks["weight"])) ** 2) / (k - 1) / pooled
    t.check(
        "oneway.test",
        "numbers(oneway.test(weight ~ feed, chickwts, var.equal = TRUE)[quoted])",
        [f, k - 1, df, f_sf(f, k - 1, df)],
        "With equal variances: F, df and p",
        TAIL,
    )
    chi = mp.fdot(sizes - 1, [mp.log(pooled / v) for v in variances]) / (
        1 + (sum(1 / (sizes - 1)) - mp.one / df) / (3 * (k - 1))
    )
    t.check(
        "bartlett.test",
        "numbers(bartlett.test(weight ~ feed, chickwts)[quoted])",
        [chi, k - 1, chisq_sf(chi, k - 1)],
        "Bartlett's test: statistic, df and p",
        TAIL,
    )
    return t
