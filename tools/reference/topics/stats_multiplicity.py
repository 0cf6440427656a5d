"""Adjusted p-values."""

from itertools import combinations

from data import load, split
from suite import TAIL, Topic
from theory.arrays import array
from theory.distributions import two_sided
from theory.multiplicity import ADJUSTMENTS, holm
from theory.ranks import rank_sum_z
from theory.samples import student, welch


def build() -> Topic:
    t = Topic("stats", "multiplicity", "Adjusted p-values and pairwise comparisons.")
    p = [0.012, 0.0004, 0.03, 0.03, 0.21, 0.047, 0.0095, 0.62]
    t.code(f"p <- c({', '.join(map(str, p))})")
    t.check("p.adjust", "p.adjust(p)", holm(array(p)), "The default, which is Holm's method")
    for name, adjust in ADJUSTMENTS.items():
        t.check(
            "p.adjust",
            f'p.adjust(p, "{name}")',
            adjust(array(p)),
            f"The method '{name}', with a tie",
        )
    t.check(
        "p.adjust",
        "p.adjust(c(0.01, NA, 0.04))",
        [0.02, None, 0.04],
        "A missing p-value, which by R's convention is not counted",
    )
    t.check(
        "p.adjust",
        'p.adjust(p[1:3], "holm", n = 8)',
        holm(array(p[:3] + [1] * 5))[:3],
        "Three of eight tests",
    )

    t.code("lower <- function(test) test$p.value[lower.tri(test$p.value, diag = TRUE)]")
    plants, sprays = load("PlantGrowth"), load("InsectSprays")
    groups = split(plants["weight"], plants["group"])
    for options, summarise, what in [
        ("", lambda x, y: student(x, y, groups), "a pooled standard deviation, by default"),
        (", pool.sd = FALSE", welch, "Welch's tests"),
    ]:
        summaries = [summarise(x, y) for x, y in combinations(groups, 2)]
        raw = array(two_sided(estimate / se, df) for estimate, se, df in summaries)
        t.check(
            "pairwise.t.test",
            f"lower(pairwise.t.test(PlantGrowth$weight, PlantGrowth$group{options}))",
            holm(raw),
            f"Holm's p-values, from {what}",
            TAIL,
        )
    raw = array(
        two_sided(rank_sum_z(x, y))
        for x, y in combinations(split(sprays["count"], sprays["spray"]), 2)
    )
    t.check(
        "pairwise.wilcox.test",
        "lower(pairwise.wilcox.test(InsectSprays$count, InsectSprays$spray, exact = FALSE))",
        holm(raw),
        "Holm's p-values, from rank-sum tests with ties",
        TAIL,
    )
    return t
