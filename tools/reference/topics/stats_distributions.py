"""Densities, distribution functions and quantiles."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from mpmath import mp
from scipy import stats

from suite import EXACT, ROOT, Tolerance, Topic
from theory import distributions as d
from theory.arrays import Number, array, each
from theory.ranks import lower_quantile, rank_sum_pmf, signed_rank_pmf
from theory.studentised import RANGE, RANGE_AREA, range_cdf, range_quantile

Curve = Callable[[Number], Number]

SPECIAL = Tolerance(
    "special", "a tail is the exponential of up to -700, which loses 3 of the 16 digits", rel=1e-12
)
INVERSE = Tolerance(
    "inverse", "12 digits for the tail area, less 1 for the search that inverts it", rel=1e-11
)
RANGE_SEARCH = Tolerance(
    "secant", "R documents the quantile of the range to the fourth decimal", abs=1e-4
)


@dataclass
class Continuous:
    suffix: str
    arguments: str
    label: str
    density: Curve
    cdf: Curve
    sf: Curve
    scipy: Any
    centre: list[float]
    low: list[float]
    high: list[float]
    far: tuple[float, ...] = (1e-10, 1e-50)


def vector(values: Any) -> str:
    return f"c({', '.join(map(str, values))})"


def laws() -> list[Continuous]:
    half = mp.mpf(1) / 2
    return [
        Continuous(
            "norm",
            "",
            "the standard normal",
            mp.npdf,
            mp.ncdf,
            lambda x: mp.ncdf(-x),
            stats.norm(),
            [-1.96, 0.3, 2.5],
            [-8, -37],
            [6, 30],
            (1e-10, 1e-300),
        ),
        Continuous(
            "t",
            ", 7",
            "t on 7 df",
            lambda x: (1 + x**2 / 7) ** -4 / (mp.sqrt(7) * mp.beta(half, 3.5)),
            lambda x: d.t_sf(-x, 7),
            lambda x: d.t_sf(x, 7),
            stats.t(7),
            [-2.4, 0.3, 1.9],
            [-30, -1e6],
            [50, 1e10],
        ),
        Continuous(
            "chisq",
            ", 3",
            "chi-squared on 3 df",
            lambda x: mp.sqrt(x / (2 * mp.pi)) * mp.exp(-x / 2),
            lambda x: d.gamma_cdf(x / 2, 1.5),
            lambda x: d.chisq_sf(x, 3),
            stats.chi2(3),
            [0.5, 3, 7.8],
            [1e-4, 1e-40],
            [60, 1200],
        ),
        Continuous(
            "f",
            ", 4, 20",
            "F on 4 and 20 df",
            lambda x: x / 25 * (1 + x / 5) ** -12 / mp.beta(2, 10),
            lambda x: d.beta_cdf(x / (x + 5), 2, 10),
            lambda x: d.f_sf(x, 4, 20),
            stats.f(4, 20),
            [0.4, 1, 2.9],
            [1e-3, 1e-20],
            [80, 1e8],
            (1e-4, 1e-8),
        ),
        Continuous(
            "gamma",
            ", 2.5, 4",
            "the gamma of shape 2.5 and rate 4",
            lambda x: 32 * x**1.5 * mp.exp(-4 * x) / mp.gamma(2.5),
            lambda x: d.gamma_cdf(4 * x, 2.5),
            lambda x: d.gamma_sf(4 * x, 2.5),
            stats.gamma(2.5, scale=0.25),
            [0.1, 0.6, 2],
            [1e-4, 1e-40],
            [12, 150],
        ),
        Continuous(
            "beta",
            ", 2.5, 40",
            "the beta of shapes 2.5 and 40",
            lambda x: x**1.5 * (1 - x) ** 39 / mp.beta(2.5, 40),
            lambda x: d.beta_cdf(x, 2.5, 40),
            lambda x: d.beta_cdf(1 - x, 40, 2.5),
            stats.beta(2.5, 40),
            [0.01, 0.06, 0.2],
            [1e-5, 1e-40],
            [0.6, 0.999],
        ),
        Continuous(
            "exp",
            "",
            "the unit exponential",
            lambda x: mp.exp(-x),
            lambda x: -mp.expm1(-x),
            lambda x: mp.exp(-x),
            stats.expon(),
            [0.1, 1, 3],
            [1e-9, 1e-200],
            [40, 650],
        ),
        Continuous(
            "weibull",
            ", 1.5",
            "Weibull's of shape 1.5",
            lambda x: 1.5 * mp.sqrt(x) * mp.exp(-(x**1.5)),
            lambda x: -mp.expm1(-(x**1.5)),
            lambda x: mp.exp(-(x**1.5)),
            stats.weibull_min(1.5),
            [0.2, 1, 2.5],
            [1e-6, 1e-100],
            [10, 60],
        ),
        Continuous(
            "lnorm",
            "",
            "the standard log-normal",
            lambda x: mp.npdf(mp.log(x)) / x,
            lambda x: mp.ncdf(mp.log(x)),
            lambda x: mp.ncdf(-mp.log(x)),
            stats.lognorm(1),
            [0.2, 1.5, 7],
            [1e-3, 1e-12],
            [500, 1e12],
        ),
        Continuous(
            "logis",
            "",
            "the standard logistic",
            lambda x: 1 / (4 * mp.cosh(x / 2) ** 2),
            lambda x: 1 / (1 + mp.exp(-x)),
            lambda x: 1 / (1 + mp.exp(x)),
            stats.logistic(),
            [-2, 0.3, 4],
            [-40, -650],
            [40, 650],
        ),
    ]


def continuous(t: Topic, law: Continuous) -> None:
    def call(prefix: str, points: Any, more: str = "") -> tuple[str, str]:
        name = prefix + law.suffix
        return name, f"{name}({vector(points)}{law.arguments}{more})"

    upper = ", lower.tail = FALSE"
    points = law.centre + law.high[:1]
    t.check(
        *call("d", points), each(law.density, array(points)), f"The density of {law.label}", SPECIAL
    )
    points = law.low[::-1] + law.centre
    t.check(
        *call("p", points),
        each(law.cdf, array(points)),
        f"The lower tail of {law.label}, from far out",
        SPECIAL,
    )
    t.check(
        *call("p", law.high, upper),
        each(law.sf, array(law.high)),
        f"The far upper tail of {law.label}",
        SPECIAL,
    )
    points = [1e-4, 0.025, 0.4, 0.975]
    t.check(
        *call("q", points),
        [d.invert(law.cdf, p, law.scipy.ppf(p)) for p in points],
        f"Quantiles of {law.label}",
        INVERSE,
        ROOT,
    )
    t.check(
        *call("q", law.far, upper),
        [d.invert(law.sf, p, law.scipy.isf(p)) for p in law.far],
        f"Far upper quantiles of {law.label}",
        INVERSE,
        ROOT,
    )


def discrete(
    t: Topic, suffix: str, arguments: str, label: str, pmf: Any, points: list[int], far: int
) -> None:
    """`pmf` starts at 0, and goes on until the rest is negligible."""
    shares = [0.025, 0.45, 0.975]
    t.check(
        f"d{suffix}",
        f"d{suffix}({vector(points + [far])}, {arguments})",
        [pmf[k] for k in points + [far]],
        f"Probabilities of {label}",
        SPECIAL,
    )
    t.check(
        f"p{suffix}",
        f"p{suffix}({vector(points)}, {arguments})",
        [mp.fsum(pmf[: k + 1]) for k in points],
        f"The lower tail of {label}, which includes the point",
        SPECIAL,
    )
    t.check(
        f"p{suffix}",
        f"p{suffix}({far}, {arguments}, lower.tail = FALSE)",
        mp.fsum(pmf[far + 1 :]),
        f"The far upper tail of {label}, which excludes the point",
        SPECIAL,
    )
    t.check(
        f"q{suffix}",
        f"q{suffix}({vector(shares)}, {arguments})",
        [lower_quantile(pmf, p) for p in shares],
        f"Quantiles of {label}",
        EXACT,
    )


def build() -> Topic:
    t = Topic(
        "stats", "distributions", "The usual distributions, from the centre to far into the tails."
    )
    for law in laws():
        continuous(t, law)
    t.check(
        "pnorm",
        "pnorm(c(-50, -1000), log.p = TRUE)",
        [mp.log(mp.ncdf(x)) for x in (-50, -1000)],
        "Logarithms of tails that a double cannot hold",
        SPECIAL,
    )
    t.check(
        "pnorm",
        "pnorm(130, mean = 100, sd = 15)",
        mp.ncdf(2),
        "With a mean and a standard deviation",
        SPECIAL,
    )
    dfs = [1, 2, 2.5, 30, 1000]
    t.check(
        "qt",
        f"qt(0.975, {vector(dfs)})",
        [d.critical(2 * mp.mpf(0.975) - 1, df) for df in dfs],
        "Critical values, with fractional df too",
        INVERSE,
        ROOT,
    )
    t.check(
        "pt",
        "pt(c(-1, 2, 4), 18, ncp = 2.5)",
        [d.noncentral_t_cdf(x, 18, 2.5) for x in (-1, 2, 4)],
        "The non-central t",
        d.SERIES,
    )
    t.check(
        "pchisq",
        "pchisq(c(3.84, 15), 2, ncp = 8)",
        [d.poisson_mixture(lambda j: d.gamma_cdf(x / 2, 1 + j), 4) for x in (3.84, 15)],
        "The non-central chi-squared",
        d.SERIES,
    )
    t.check(
        "pf",
        "pf(c(1, 3.1), 3, 40, ncp = 10)",
        [d.noncentral_f_cdf(x, 3, 40, 10) for x in (1, 3.1)],
        "The non-central F",
        d.SERIES,
    )
    t.check(
        "ptukey",
        "ptukey(c(2, 3.5, 5), 4, 20)",
        [range_cdf(q, 4, 20) for q in (2, 3.5, 5)],
        "The studentised range of 4 means",
        RANGE_AREA,
        RANGE,
    )
    t.check(
        "qtukey",
        "qtukey(0.95, 3, 27)",
        range_quantile(0.95, 3, 27),
        "A critical value of the studentised range",
        RANGE_SEARCH,
        RANGE,
    )

    discrete(
        t,
        "binom",
        "200, 0.15",
        "the binomial",
        [d.binomial_pmf(k, 200, 0.15) for k in range(201)],
        [0, 20, 35],
        150,
    )
    discrete(
        t,
        "pois",
        "12.5",
        "Poisson's distribution",
        [d.poisson_pmf(k, 12.5) for k in range(300)],
        [0, 10, 20],
        120,
    )
    discrete(
        t,
        "nbinom",
        "size = 1.5, mu = 4",
        "the negative binomial",
        [mp.exp(d.negative_binomial_log_pmf(k, 1.5, 4)) for k in range(600)],
        [0, 3, 12],
        200,
    )
    discrete(
        t,
        "hyper",
        "60, 140, 50",
        "the hypergeometric",
        [d.hypergeometric_pmf(k, 60, 140, 50) for k in range(51)],
        [0, 12, 20],
        45,
    )
    discrete(
        t, "signrank", "20", "the signed-rank statistic", signed_rank_pmf(20), [0, 52, 120], 205
    )
    discrete(
        t, "wilcox", "10, 12", "the rank-sum statistic", rank_sum_pmf(10, 12), [0, 29, 70], 116
    )
    return t
