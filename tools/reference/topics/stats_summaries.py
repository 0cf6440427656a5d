"""Descriptive statistics."""

from fractions import Fraction
from math import ceil, floor

from mpmath import mp

from data import complete, load, split
from suite import COUNTED, EXACT, LAST_BITS, Topic
from theory.arrays import Number, array, covariance, mean, median, variance

# Hyndman and Fan's types 4 to 9 put the k-th of n values at (k - a) / (n + 1 - a - b).
POSITIONS = {
    4: (0, 1),
    5: ("1/2", "1/2"),
    6: (0, 0),
    7: (1, 1),
    8: ("1/3", "1/3"),
    9: ("3/8", "3/8"),
}


def quantile(values: list, p: str, kind: int = 7) -> Number:
    x, share = sorted(values), Fraction(p)
    n = len(x)

    def at(k: int) -> Number:
        return mp.mpf(x[min(max(k, 1), n) - 1])

    if kind == 1:
        return at(ceil(n * share))
    if kind == 2:
        return (at(ceil(n * share)) + at(floor(n * share) + 1)) / 2
    if kind == 3:
        return at(round(n * share))
    a, b = map(Fraction, POSITIONS[kind])
    place = a + share * (n + 1 - a - b)
    k, rest = divmod(place, 1)
    return at(k) + (at(k + 1) - at(k)) * rest.numerator / rest.denominator


def build() -> Topic:
    t = Topic("stats", "summaries", "Variances, quantiles and other descriptive statistics.")
    air, cars = load("airquality"), load("mtcars")
    ozone = complete(air, "Ozone")["Ozone"]
    t.check("var", "var(mtcars$mpg)", variance(cars["mpg"]), "A variance, with the divisor n - 1")
    t.check(
        "var",
        "var(1e9 + c(4, 7, 13, 16))",
        30,
        "A variance on a level of 1e9, where the one-pass formula fails",
        LAST_BITS,
    )
    level = array(1e7 + v for v in [0.2] + [0.1, 0.3] * 500)
    t.check(
        "sd",
        "sd(1e7 + c(0.2, rep(c(0.1, 0.3), 500)))",
        mp.sqrt(variance(level)),
        "A standard deviation of 1,001 values that differ in the ninth digit",
    )
    t.check(
        "sd",
        "c(sd(airquality$Ozone), sd(airquality$Ozone, na.rm = TRUE), sd(1))",
        [None, mp.sqrt(variance(ozone)), None],
        "With missing values, without them, and of one value",
    )
    t.check(
        "cov", "cov(mtcars$mpg, mtcars$wt)", covariance(cars["mpg"], cars["wt"]), "A covariance"
    )
    both = complete(air, "Ozone", "Solar.R")
    t.check(
        "cov",
        'numbers(cov(airquality[1:2], use = "pairwise.complete.obs")[, 1])',
        [variance(ozone), covariance(both["Ozone"], both["Solar.R"])],
        "Covariances from the pairs that are complete",
    )
    t.check(
        "weighted.mean",
        "weighted.mean(mtcars$mpg, mtcars$wt)",
        mp.fdot(cars["mpg"], cars["wt"]) / mp.fsum(cars["wt"]),
        "A weighted mean",
    )
    t.check(
        "aggregate",
        "aggregate(Ozone ~ Month, airquality, mean)$Ozone",
        map(mean, split(ozone, complete(air, "Ozone")["Month"])),
        "Means by group, without the missing values",
    )

    x = [12, 3, 7, 7, 25, 18, 1, 9, 40, 7, 15, 21]
    shares = ["0", "0.125", "0.25", "0.3", "0.5", "0.75", "0.9", "1"]
    t.code(f"x <- c({', '.join(map(str, x))})\nshares <- c({', '.join(shares)})")
    t.check(
        "median",
        "c(median(x), median(x[-1]), median(c(x, NA)))",
        [median(x), median(x[1:]), None],
        "Of an even number, an odd number, and with a missing value",
        EXACT,
        COUNTED,
    )
    t.check(
        "quantile",
        "numbers(quantile(x))",
        [quantile(x, f"{k}/4") for k in range(5)],
        "The default, which is quartiles of type 7",
    )
    for kind in range(1, 10):
        t.check(
            "quantile",
            f"numbers(quantile(x, shares, type = {kind}))",
            [quantile(x, p, kind) for p in shares],
            f"Hyndman and Fan's type {kind}, with ties, on and between the steps",
        )
    t.check(
        "quantile",
        "numbers(quantile(airquality$Ozone, c(0.05, 0.95), na.rm = TRUE))",
        [quantile(list(ozone), p) for p in ("0.05", "0.95")],
        "Without the missing values",
    )
    for kind, argument in [(7, ""), (2, ", type = 2")]:
        t.check(
            "IQR",
            f"IQR(x{argument})",
            quantile(x, "3/4", kind) - quantile(x, "1/4", kind),
            f"The interquartile range of type {kind}",
        )
    for values, code in [(x, "x"), (x[1:], "x[-1]")]:
        half = (len(values) + 1) // 2
        hinges = [median(sorted(values)[:half]), median(values), median(sorted(values)[-half:])]
        t.check(
            "fivenum",
            f"fivenum({code})",
            [min(values), hinges, max(values)],
            f"Tukey's five numbers of {len(values)} values",
            EXACT,
            COUNTED,
        )
    t.check(
        "mad",
        "mad(x)",
        mp.mpf("1.4826") * median(abs(v - median(x)) for v in x),
        "The median absolute deviation, by R's convention times 1.4826",
    )
    t.check(
        "ecdf",
        "ecdf(x)(c(0, 6.9, 7, 40))",
        [mp.mpf(sum(v <= q for v in x)) / len(x) for q in (0, 6.9, 7, 40)],
        "The empirical distribution, which is continuous from the right",
        LAST_BITS,
    )
    t.check(
        "approx",
        "approx(c(0, 2, 8), c(0, 10, 4), xout = c(1, 2, 6.5, 9))$y",
        [5, 10, 5.5, None],
        "Linear interpolation, which is missing outside the data",
        LAST_BITS,
    )
    return t
