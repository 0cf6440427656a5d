"""Sums and special functions."""

from itertools import accumulate

from mpmath import mp

from data import load, split
from suite import COUNTED, EXACT, LAST_BITS, Tolerance, Topic, round_up
from theory.arrays import EPSILON, array, each, mean, variance
from theory.ranks import midranks


def summed(terms: int) -> Tolerance:
    text = "n terms of one sign lose at most n roundings, even without extended precision"
    return Tolerance("summed", text, rel=round_up(terms * EPSILON / 2))


def build() -> Topic:
    t = Topic("base", "arithmetic", "Sums, means, ranks and special functions.")
    t.check(
        "sum",
        "sum(1 / (1:10000))",
        mp.fsum(1 / k for k in range(1, 10001)),
        "10,000 terms of the harmonic series",
        summed(10000),
    )
    t.check(
        "sum", "sum(rep(0.1, 1000))", mp.mpf(0.1) * 1000, "A tenth, added 1,000 times", summed(1000)
    )
    t.check(
        "sum",
        "sum(c(2^52, 1, -2^52, 0.5))",
        1.5,
        "Terms that cancel but for the last bit",
        EXACT,
        COUNTED,
    )
    t.check(
        "sum",
        "c(sum(c(1, NA, 2)), sum(c(1, NA, 2), na.rm = TRUE), sum(double()))",
        [None, 3, 0],
        "A missing value spreads unless it is removed, and an empty sum is 0",
        EXACT,
        COUNTED,
    )
    t.check(
        "mean",
        "mean(1e9 + (1:1000) / 10)",
        mean(1e9 + k / 10 for k in range(1, 1001)),
        "Small differences on a large level",
        Tolerance(
            "two_passes",
            "a second pass corrects the first, which leaves a few roundings",
            rel=1e-15,
        ),
    )
    ozone = [x for x in load("airquality")["Ozone"] if not mp.isnan(x)]
    t.check(
        "mean",
        "c(mean(airquality$Ozone), mean(airquality$Ozone, na.rm = TRUE))",
        [None, mean(ozone)],
        "With missing values, and without",
        LAST_BITS,
    )
    cut = len(ozone) // 10
    t.check(
        "mean",
        "mean(airquality$Ozone, trim = 0.1, na.rm = TRUE)",
        mean(sorted(ozone)[cut:-cut]),
        "A trimmed mean, which drops a whole number of values at each end",
        LAST_BITS,
    )
    t.check(
        "cumsum",
        "cumsum(1 / (1:6)^2)",
        accumulate(array(1 / k**2 for k in range(1, 7))),
        "Running sums",
        summed(6),
    )
    t.check(
        "cumprod",
        "cumprod(1 - 1 / (20:15))",
        [mp.mpf(k) / 20 for k in range(19, 13, -1)],
        "Running products, as in a survival curve",
    )
    t.check("prod", "prod(1:25)", mp.factorial(25), "A product beyond the integers", summed(25))

    cars, plants = load("mtcars"), load("PlantGrowth")
    columns = [cars[name] for name in ("mpg", "hp", "wt")]
    t.code('measures <- as.matrix(mtcars[c("mpg", "hp", "wt")])')
    t.check(
        "colMeans",
        "numbers(colMeans(measures))",
        map(mean, columns),
        "Means of columns",
        summed(32),
    )
    t.check(
        "rowSums", "numbers(rowSums(measures)[1:4])", sum(columns)[:4], "Sums of rows", LAST_BITS
    )
    t.check(
        "scale",
        "numbers(scale(measures)[1, ])",
        [(x[0] - mean(x)) / mp.sqrt(variance(x)) for x in columns],
        "Standard scores",
    )
    t.check(
        "tapply",
        "numbers(tapply(PlantGrowth$weight, PlantGrowth$group, mean))",
        map(mean, split(plants["weight"], plants["group"])),
        "Means by group",
        LAST_BITS,
    )
    cells = list(zip(cars["cyl"], cars["gear"]))
    t.check(
        "table",
        "numbers(table(mtcars$cyl, mtcars$gear))",
        [cells.count((c, g)) for g in (3, 4, 5) for c in (4, 6, 8)],
        "Counts, with an empty cell",
        EXACT,
        COUNTED,
    )
    t.check(
        "rank",
        "rank(c(3, 1, 4, 1, 5, 9, 2, 6, 5, 5))",
        midranks(array([3, 1, 4, 1, 5, 9, 2, 6, 5, 5])),
        "Ties share the mean of their ranks",
        EXACT,
        COUNTED,
    )

    library = Tolerance(
        "library", "a series or a logarithm of up to 700 may lose 3 digits", rel=1e-12
    )
    for name, function, points, what, tolerance in [
        (
            "exp",
            mp.exp,
            [-700, -0.5, 1, 700],
            "The exponential, to the ends of its range",
            LAST_BITS,
        ),
        ("log", mp.log, [1e-300, 0.5, 2, 1e300], "The natural logarithm", LAST_BITS),
        ("log10", mp.log10, [0.001, 2, 5000], "The common logarithm", LAST_BITS),
        ("sqrt", mp.sqrt, [1e-300, 2, 1e300], "The square root", LAST_BITS),
        ("log1p", mp.log1p, [1e-18, -1e-9, 0.5], "log(1 + x) where 1 + x would round", LAST_BITS),
        ("expm1", mp.expm1, [1e-18, -1e-9, 0.5], "exp(x) - 1 where the terms cancel", LAST_BITS),
        ("gamma", mp.gamma, [-1.5, 0.5, 10.25, 170.5], "The gamma function", library),
        (
            "lgamma",
            mp.loggamma,
            [1e-8, 0.5, 30, 1e10],
            "The logarithm of the gamma function",
            library,
        ),
        ("digamma", mp.digamma, [0.01, 1, 250], "The digamma function", library),
        ("trigamma", lambda x: mp.psi(1, x), [0.01, 1, 250], "The trigamma function", library),
        (
            "factorial",
            mp.factorial,
            [0, 10, 20, 170],
            "Factorials, up to the last that fits",
            library,
        ),
    ]:
        t.check(
            name,
            f"{name}(c({', '.join(map(str, points))}))",
            each(function, points),
            what,
            tolerance,
        )
    t.check(
        "choose",
        "choose(c(10, 52, 1000), c(3, 26, 500))",
        map(mp.binomial, (10, 52, 1000), (3, 26, 500)),
        "Binomial coefficients",
        library,
    )
    t.check(
        "lbeta",
        "lbeta(c(0.5, 200, 1e6), c(0.5, 300, 2))",
        each(mp.log, map(mp.beta, (0.5, 200, 1e6), (0.5, 300, 2))),
        "The logarithm of the beta function",
        library,
    )
    return t
