"""Rank tests, and tests of a distribution."""

from itertools import combinations_with_replacement, count

import numpy as np
from mpmath import mp

from data import complete, load, split
from suite import TAIL, Tolerance, Topic
from theory import ranks
from theory.arrays import Array, Number, array, mean, median, variance
from theory.distributions import chisq_sf, critical, two_sided


def shift(values: list, pmf: Array) -> list:
    """The estimate of Hodges and Lehmann, and its exact 95% interval."""
    k, values = ranks.lower_quantile(pmf, 0.025), sorted(values)
    return [median(values), values[k - 1], values[-k]]


def signed_rank(differences: Array) -> tuple[Number, Number]:
    differences = differences[differences != 0]
    scores = ranks.midranks(abs(differences))
    v = mp.fsum(scores[differences > 0])
    return v, ranks.corrected(v - mp.fsum(scores) / 2) / (mp.norm(scores) / 2)


def smirnov_p(m: int, n: int, d: Number) -> Number:
    """Counts the lattice paths that stay nearer than d to the diagonal."""
    paths = {(0, 0): 1}
    for i, j in np.ndindex(m + 1, n + 1):
        if (i, j) != (0, 0) and abs(i * n - j * m) < mp.nint(d * m * n):
            paths[i, j] = paths.get((i - 1, j), 0) + paths.get((i, j - 1), 0)
    return 1 - paths[m, n] / mp.binomial(m + n, m)


def wilcoxon(t: Topic, x: Array, y: Array) -> None:
    w, pmf = ranks.pairs_won(x, y), ranks.rank_sum_pmf(len(x), len(y))
    t.check(
        "wilcox.test",
        "numbers(wilcox.test(x, y)[quoted])",
        [w, ranks.doubled_tail(pmf, w)],
        "The exact rank-sum test. By R's convention W is the rank sum less its least value",
    )
    t.check(
        "wilcox.test",
        "numbers(wilcox.test(y, x)[quoted])",
        [len(x) * len(y) - w, ranks.doubled_tail(pmf, w)],
        "The same from the other side",
    )
    t.check(
        "wilcox.test",
        'wilcox.test(x, y, alternative = "greater")$p.value',
        mp.fsum(pmf[int(w) :]),
        "The exact one-sided p",
    )
    t.check(
        "wilcox.test",
        'numbers(wilcox.test(x, y, conf.int = TRUE)[c("estimate", "conf.int")])',
        shift([u - v for u in x for v in y], pmf),
        "The shift of Hodges and Lehmann, with its exact interval",
    )

    d, pmf = x[:9] - y, ranks.signed_rank_pmf(9)
    assert len(set(abs(d))) == len(d)
    v = signed_rank(d)[0]
    t.check(
        "wilcox.test",
        "numbers(wilcox.test(x[1:9], y, paired = TRUE)[quoted])",
        [v, ranks.doubled_tail(pmf, v)],
        "The exact signed-rank test: V and p",
    )
    t.check(
        "wilcox.test",
        "numbers(wilcox.test(y - x[1:9])[quoted])",
        [45 - v, ranks.doubled_tail(pmf, v)],
        "The same as one sample, from the other side",
    )
    t.check(
        "wilcox.test",
        'numbers(wilcox.test(x[1:9] - y, conf.int = TRUE)[c("estimate", "conf.int")])',
        shift([(a + b) / 2 for a, b in combinations_with_replacement(d, 2)], pmf),
        "The pseudomedian, with its exact interval",
    )

    air = load("airquality")
    early, late = air["Temp"][:61], air["Temp"][92:]
    t.code(
        "# With 50 or more in a group, the default is the normal approximation.\nearly <- airquality$Temp[1:61]\nlate <- airquality$Temp[93:153]"
    )
    t.check(
        "wilcox.test",
        "numbers(wilcox.test(early, late)[quoted])",
        [ranks.pairs_won(early, late), two_sided(ranks.rank_sum_z(early, late))],
        "With ties, and the continuity correction that is the default",
        TAIL,
    )
    t.check(
        "wilcox.test",
        "wilcox.test(early, late, correct = FALSE)$p.value",
        two_sided(ranks.rank_sum_z(early, late, 0)),
        "With ties, and no correction",
        TAIL,
    )
    v, z = signed_rank(early - late)
    t.check(
        "wilcox.test",
        "numbers(wilcox.test(early, late, paired = TRUE)[quoted])",
        [v, two_sided(z)],
        "The signed-rank test with ties, which drops differences of zero",
        TAIL,
    )
    # The statistic steps at whole shifts, so a limit is the last one before the test accepts.
    limits = [
        next(k for k in count(-15) if ranks.rank_sum_z(early - k - 0.5, late) < z)
        for z in (critical(), 0, -critical())
    ]
    search = Tolerance(
        "search", "the shifts are found by a search that stops at 1e-4, from either side", abs=2e-4
    )
    t.check(
        "wilcox.test",
        'numbers(wilcox.test(early, late, conf.int = TRUE)[c("estimate", "conf.int")])',
        [limits[1], limits[0], limits[2]],
        "The shift and its interval, by inverting the normal approximation",
        search,
    )


def build() -> Topic:
    t = Topic("stats", "ranks", "Rank tests, and tests of a distribution.")
    x, y = [83, 61, 97, 45, 72, 110, 58, 91, 66, 78], [52, 70, 38, 49, 64, 41, 75, 33, 55]
    t.code(
        f'x <- c({", ".join(map(str, x))})\ny <- c({", ".join(map(str, y))})\nquoted <- c("statistic", "p.value")'
    )
    wilcoxon(t, array(x), array(y))

    for code, frame, value, group, what in [
        (
            "Ozone ~ Month, airquality",
            complete(load("airquality"), "Ozone"),
            "Ozone",
            "Month",
            "ties and missing values",
        ),
        ("count ~ spray, InsectSprays", load("InsectSprays"), "count", "spray", "many ties"),
    ]:
        scores = ranks.midranks(frame[value])
        groups = split(scores, frame[group])
        h = mp.fsum(len(g) * (mean(g) - mean(scores)) ** 2 for g in groups) / variance(scores)
        t.check(
            "kruskal.test",
            f'numbers(kruskal.test({code})[c(quoted, "parameter")])',
            [h, chisq_sf(h, len(groups) - 1), len(groups) - 1],
            f"The test of Kruskal and Wallis, with {what}: H, p and df",
            TAIL,
        )

    blocks = load("InsectSprays")["count"].reshape(6, 12).T
    scores = np.array([ranks.midranks(block) for block in blocks]) - 3.5
    q = 5 * mp.fsum(scores.sum(axis=0) ** 2) / (scores**2).sum()
    t.check(
        "friedman.test",
        'numbers(friedman.test(matrix(InsectSprays$count, 12))[c(quoted, "parameter")])',
        [q, chisq_sf(q, 5), 5],
        "Friedman's test with ties: statistic, p and df",
        TAIL,
    )

    d = max(
        abs(mp.mpf(sum(u <= at for u in x)) / len(x) - mp.mpf(sum(v <= at for v in y)) / len(y))
        for at in x + y
    )
    t.check(
        "ks.test",
        "numbers(ks.test(x, y)[quoted])",
        [d, smirnov_p(len(x), len(y), d)],
        "Smirnov's exact test of two samples: D and p",
        TAIL,
    )
    return t
