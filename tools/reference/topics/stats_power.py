"""Power and sample size."""

from mpmath import mp
from scipy import stats

from suite import ROOT, Tolerance, Topic
from theory.arrays import Number, agree
from theory.distributions import (
    SERIES,
    critical,
    f_quantile,
    noncentral_f_cdf,
    noncentral_t_cdf,
    solve,
)

SEARCH = Tolerance("search", "R's search stops within 1.2e-4 of the root", abs=2e-4)


def t_power(
    n: Number, effect: Number, samples: int = 2, level: Number = 0.95, both: bool = False
) -> Number:
    df, shift = mp.mpf(n - 1) * samples, effect * mp.sqrt(mp.mpf(n) / samples)
    limit = critical(level, df)
    power = 1 - noncentral_t_cdf(limit, df, shift)
    agree(power, stats.nct.sf(float(limit), float(df), float(shift)))
    return power + (noncentral_t_cdf(-limit, df, shift) if both else 0)


def proportions_power(n: Number, p1: Number, p2: Number, level: Number = 0.95) -> Number:
    p1, p2 = mp.mpf(p1), mp.mpf(p2)
    null = mp.sqrt((p1 + p2) * (1 - (p1 + p2) / 2))
    return mp.ncdf(
        (mp.sqrt(n) * abs(p1 - p2) - critical(level) * null)
        / mp.sqrt(p1 * (1 - p1) + p2 * (1 - p2))
    )


def build() -> Topic:
    t = Topic("stats", "power", "Power and sample size.")
    for options, power, what in [
        (
            "",
            t_power(30, 0.5),
            "The default, which by R's convention leaves out rejection on the wrong side",
        ),
        (", strict = TRUE", t_power(30, 0.5, both=True), "With rejection on both sides"),
        (', type = "paired"', t_power(30, 0.5, samples=1), "Paired"),
        (', alternative = "one.sided"', t_power(30, 0.5, level=0.9), "One-sided"),
        (
            ", sd = 0.8, sig.level = 0.01",
            t_power(30, 0.625, level=0.99),
            "At another spread and level",
        ),
    ]:
        t.check(
            "power.t.test", f"power.t.test(n = 30, delta = 0.5{options})$power", power, what, SERIES
        )
    t.check(
        "power.t.test",
        "power.t.test(delta = 1, power = 0.9)$n",
        solve(lambda n: t_power(n, 1), 0.9, 20, 24),
        "The size of each group",
        SEARCH,
        ROOT,
    )
    t.check(
        "power.t.test",
        "power.t.test(n = 20, power = 0.8)$delta",
        solve(lambda d: t_power(20, d), 0.8, 0.8, 1),
        "The difference that can be detected",
        SEARCH,
        ROOT,
    )

    t.check(
        "power.prop.test",
        "power.prop.test(n = 90, p1 = 0.3, p2 = 0.5)$power",
        proportions_power(90, 0.3, 0.5),
        "Power by the normal approximation, with no continuity correction",
    )
    t.check(
        "power.prop.test",
        'power.prop.test(n = 90, p1 = 0.3, p2 = 0.5, alternative = "one.sided")$power',
        proportions_power(90, 0.3, 0.5, 0.9),
        "One-sided",
    )
    t.check(
        "power.prop.test",
        "power.prop.test(p1 = 0.3, p2 = 0.5, power = 0.9)$n",
        solve(lambda n: proportions_power(n, 0.3, 0.5), 0.9, 10, 500),
        "The size of each group",
        SEARCH,
        ROOT,
    )
    t.check(
        "power.prop.test",
        "power.prop.test(n = 90, p1 = 0.3, power = 0.8)$p2",
        solve(lambda p: proportions_power(90, 0.3, p), 0.8, 0.35, 0.9),
        "The proportion that can be detected",
        SEARCH,
        ROOT,
    )

    power = 1 - noncentral_f_cdf(f_quantile(0.95, 3, 44), 3, 44, 12)
    t.check(
        "power.anova.test",
        "power.anova.test(groups = 4, n = 12, between.var = 1, within.var = 3)$power",
        power,
        "The power of a one-way analysis of variance",
        SERIES,
    )
    return t
