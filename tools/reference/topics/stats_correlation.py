"""Correlation."""

from itertools import combinations, permutations

from mpmath import mp

from data import complete, load
from suite import TAIL, Topic
from theory.arrays import Array, Number, array, correlation, each, mean
from theory.distributions import interval, two_sided
from theory.ranks import doubled_tail, inversions_pmf, midranks, tie_sizes


def spearman(x: Array, y: Array) -> Number:
    return correlation(midranks(x), midranks(y))


def kendall(x: Array, y: Array) -> tuple[Number, Number]:
    """Tau-b, and the concordant less the discordant pairs."""
    a, b = (array(mp.sign(u - v) for u, v in combinations(values, 2)) for values in (x, y))
    return mp.fdot(a, b) / (mp.norm(a) * mp.norm(b)), mp.fdot(a, b)


def kendall_variance(x: Array, y: Array) -> Number:
    def sums(sizes: list[int]) -> Array:
        k = array(sizes)
        return array([sum(k * (k - 1) * (2 * k + 5)), sum(k * (k - 1)), sum(k * (k - 1) * (k - 2))])

    n, a, b = sums([len(x)]), sums(tie_sizes(x)), sums(tie_sizes(y))
    return (n[0] - a[0] - b[0]) / 18 + a[1] * b[1] / (2 * n[1]) + a[2] * b[2] / (9 * n[2])


def as_t(r: Number, n: int) -> Number:
    return r * mp.sqrt((n - 2) / (1 - r**2))


def build() -> Topic:
    t = Topic("stats", "correlation", "Correlations and their tests.")
    cars, air = load("mtcars"), complete(load("airquality"), "Ozone", "Wind")
    x, y = cars["mpg"], cars["hp"]
    t.code('x <- mtcars$mpg\ny <- mtcars$hp\nquoted <- c("estimate", "statistic", "p.value")')
    r, rho, (tau, score) = correlation(x, y), spearman(x, y), kendall(x, y)
    t.check("cor", "cor(x, y)", r, "Pearson's correlation, which is the default")
    t.check("cor", 'cor(x, y, method = "spearman")', rho, "Spearman's, with ties")
    t.check("cor", 'cor(x, y, method = "kendall")', tau, "Kendall's with ties, which is tau-b")
    t.check(
        "cor",
        "cor(x + 1e8, y + 1e8)",
        correlation(*(array(float(v) + 1e8 for v in side) for side in (x, y))),
        "On a level of 1e8",
    )
    t.check(
        "cor",
        'with(airquality, c(cor(Ozone, Wind), cor(Ozone, Wind, use = "complete.obs")))',
        [None, correlation(air["Ozone"], air["Wind"])],
        "With missing values, and without",
    )

    for code, a, b, what in [
        ("x, y", x, y, "Pearson's test"),
        ("~ Ozone + Wind, airquality", air["Ozone"], air["Wind"], "With missing values"),
    ]:
        r, n = correlation(a, b), len(a)
        t.check(
            "cor.test",
            f"numbers((test <- cor.test({code}))[quoted], test$parameter)",
            [r, as_t(r, n), two_sided(as_t(r, n), n - 2), n - 2],
            f"{what}: r, t, p and df",
            TAIL,
        )
        t.check(
            "cor.test",
            "numbers(test$conf.int)",
            each(mp.tanh, interval(mp.atanh(r), 1 / mp.sqrt(n - 3))),
            f"{what}: the interval from Fisher's z",
        )
    t.check(
        "cor.test",
        'numbers(cor.test(x, y, method = "spearman", exact = FALSE)[quoted])',
        [rho, (32**3 - 32) * (1 - rho) / 6, two_sided(as_t(rho, 32), 30)],
        "Spearman's test with ties, by the t approximation: rho, S and p",
        TAIL,
    )
    z = score / mp.sqrt(kendall_variance(x, y))
    t.check(
        "cor.test",
        'numbers(cor.test(x, y, method = "kendall", exact = FALSE)[quoted])',
        [tau, z, two_sided(z)],
        "Kendall's test with ties: tau, z and p",
        TAIL,
    )

    order = [2, 1, 5, 3, 8, 4, 6, 7]
    t.code(f"ranked <- c({', '.join(map(str, order))})")

    def distance(ranking: tuple[int, ...] | list[int]) -> int:
        return sum((rank - place) ** 2 for place, rank in enumerate(ranking, 1))

    p = 2 * mean(distance(other) <= distance(order) for other in permutations(order))
    t.check(
        "cor.test",
        'numbers(cor.test(1:8, ranked, method = "spearman")[quoted])',
        [spearman(array(range(8)), array(order)), distance(order), p],
        "Spearman's exact test, over all 40,320 orders: rho, S and p",
    )
    tau, score = kendall(array(range(8)), array(order))
    t.check(
        "cor.test",
        'numbers(cor.test(1:8, ranked, method = "kendall")[quoted])',
        [tau, (28 + score) / 2, doubled_tail(inversions_pmf(8), (28 + score) / 2)],
        "Kendall's exact test: tau, concordant pairs and p",
    )
    return t
