"""Proportions and rates."""

from mpmath import mp

from suite import ROOT, TAIL, Topic
from theory.arrays import Number, array, correlation, matrix
from theory.distributions import binomial_pmf, chisq_sf, gamma_quantile, interval, poisson_pmf
from theory.proportions import clopper_pearson, pearson, wilson


def no_more_likely(pmf: list[Number], observed: int) -> Number:
    return mp.fsum(p for p in pmf if p <= pmf[observed] * (1 + mp.mpf("1e-30")))


def binomial_p(x: int, n: int, p: Number) -> Number:
    return no_more_likely([binomial_pmf(k, n, p) for k in range(n + 1)], x)


def build() -> Topic:
    t = Topic("stats", "proportions", "Proportions and rates, with their intervals.")
    t.code(
        'exact <- c("estimate", "p.value", "conf.int")\nquoted <- c("statistic", "parameter", "p.value")'
    )
    for x, n, p, what in [
        (14, 45, 0.5, "The default"),
        (31, 45, 0.5, "More than half"),
        (14, 45, 0.2, "Against 0.2"),
        (0, 30, 0.1, "No events"),
        (30, 30, 0.9, "Only events"),
        (3, 2000, 0.005, "A rare event"),
    ]:
        option = "" if p == 0.5 else f", p = {p}"
        t.check(
            "binom.test",
            f"numbers(binom.test({x}, {n}{option})[exact])",
            [mp.mpf(x) / n, binomial_p(x, n, p), clopper_pearson(x, n)],
            f"{what}: the share, p from the outcomes that are no more likely, and the interval of Clopper and Pearson",
            TAIL,
            ROOT,
        )
    t.check(
        "binom.test",
        'numbers(binom.test(14, 45, 0.2, alternative = "greater")[exact])',
        [
            mp.mpf(14) / 45,
            mp.fsum(binomial_pmf(k, 45, 0.2) for k in range(14, 46)),
            clopper_pearson(14, 45, "0.05")[0],
            1,
        ],
        "One-sided: share, p and interval",
        TAIL,
        ROOT,
    )
    t.check(
        "binom.test",
        "numbers(binom.test(14, 45, conf.level = 0.9)$conf.int)",
        clopper_pearson(14, 45, "0.05"),
        "A 90% interval",
        TAIL,
        ROOT,
    )

    table = matrix([[48, 32], [31, 44]])
    p, n = table[:, 0] / table.sum(axis=1), table.sum(axis=1)
    for option, correction, what in [
        ("", 0.5, "corrected by default"),
        (", correct = FALSE", 0, "with no correction"),
    ]:
        for x in (14, 0):
            chi = (abs(x - mp.mpf(22.5)) - correction) ** 2 / 11.25
            t.check(
                "prop.test",
                f'numbers(prop.test({x}, 45{option})[c(quoted, "conf.int")])',
                [chi, 1, chisq_sf(chi, 1), wilson(x, 45, correction)],
                f"{x} of 45, {what}: statistic, df, p and Wilson's interval",
                TAIL,
            )
        chi = pearson(table, correction)
        t.check(
            "prop.test",
            f"numbers((test <- prop.test(c(48, 31), c(80, 75){option}))[quoted])",
            [chi, 1, chisq_sf(chi, 1)],
            f"Two proportions, {what}: statistic, df and p",
            TAIL,
        )
        lower, upper = interval(p[0] - p[1], mp.sqrt(sum(p * (1 - p) / n)))
        t.check(
            "prop.test",
            "numbers(test$estimate, test$conf.int)",
            [p, lower - correction * sum(1 / n), upper + correction * sum(1 / n)],
            f"Two proportions, {what}: shares, and Wald's interval of their difference",
            TAIL,
        )
    t.check(
        "prop.test",
        'prop.test(c(48, 31), c(80, 75), alternative = "greater")$p.value',
        chisq_sf(pearson(table, 0.5), 1) / 2,
        "Two proportions, one-sided",
        TAIL,
    )

    events, sizes = [8, 13, 19, 27], [50, 48, 52, 49]
    t.code(f"events <- c({', '.join(map(str, events))})\nsizes <- c({', '.join(map(str, sizes))})")
    chi = pearson(matrix([x, n - x] for x, n in zip(events, sizes)))
    t.check(
        "prop.test",
        "numbers(prop.test(events, sizes)[quoted])",
        [chi, 3, chisq_sf(chi, 3)],
        "Four proportions: statistic, df and p",
        TAIL,
    )
    for option, scores, what in [
        ("", [1, 2, 3, 4], "equal steps by default"),
        (", c(0, 10, 30, 100)", [0, 10, 30, 100], "doses as scores"),
    ]:
        people = matrix(
            [score, int(i < x)] for score, x, n in zip(scores, events, sizes) for i in range(n)
        )
        chi = len(people) * correlation(*people.T) ** 2
        t.check(
            "prop.trend.test",
            f"numbers(prop.trend.test(events, sizes{option})[quoted])",
            [chi, 1, chisq_sf(chi, 1)],
            f"The test of Cochran and Armitage, with {what}: statistic, df and p",
            TAIL,
        )

    for code, x, time, rate, what in [
        ("4", 4, 1, 1, "A count"),
        ("17, 250, r = 0.04", 17, 250, 0.04, "A rate"),
        ("5, 250, r = 0.04", 5, 250, 0.04, "A low rate"),
    ]:
        limits = array([gamma_quantile(mp.mpf("0.025"), x), gamma_quantile(mp.mpf("0.975"), x + 1)])
        p_value = no_more_likely([poisson_pmf(k, time * mp.mpf(rate)) for k in range(150)], x)
        t.check(
            "poisson.test",
            f"numbers(poisson.test({code})[exact])",
            [mp.mpf(x) / time, p_value, limits / time],
            f"{what}: estimate, p and exact interval",
            TAIL,
            ROOT,
        )
    limits = [share / (1 - share) * 310 / 250 for share in clopper_pearson(17, 52)]
    t.check(
        "poisson.test",
        "numbers(poisson.test(c(17, 35), c(250, 310))[exact])",
        [mp.mpf(17 * 310) / (35 * 250), binomial_p(17, 52, mp.mpf(250) / 560), limits],
        "A ratio of rates: estimate, p and exact interval",
        TAIL,
        ROOT,
    )
    return t
