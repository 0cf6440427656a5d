"""Analysis of variance and of covariance."""

from itertools import combinations

from mpmath import mp

from data import design, dummies, levels, load, split
from suite import TAIL, Topic
from theory.arrays import Array, Number, array, matrix, mean, variance
from theory.distributions import f_sf
from theory.linear import LeastSquares
from theory.studentised import RANGE, RANGE_AREA, range_cdf, range_margin, range_quantile


def rss(y: Array, terms: list[list[Array]]) -> Number:
    columns = [column for term in terms for column in term]
    return LeastSquares(design(*columns), y).rss if columns else variance(y) * (len(y) - 1)


def table(y: Array, terms: list[list[Array]], sequential: bool = True) -> list:
    """The columns df, sum of squares, F and p, without the row of residuals."""
    full = LeastSquares(design(*(column for term in terms for column in term)), y)
    rows = []
    for k, term in enumerate(terms):
        kept = terms[: k + 1] if sequential else terms
        squares = rss(y, [other for other in kept if other is not term]) - rss(y, kept)
        rows.append([len(term), squares, *full.f_test(squares, len(term))])
    return list(zip(*rows))


def coded(column: Array, coding: Array) -> list[Array]:
    return list(coding[[levels(column).index(value) for value in column]].T)


def crossed(a: list[Array], b: list[Array]) -> list[Array]:
    return [u * v for v in b for u in a]


def tukey(t: Topic) -> None:
    cars = load("mtcars")
    groups = split(cars["mpg"], cars["cyl"])
    fit = LeastSquares(design(*dummies(cars["cyl"])), cars["mpg"])
    pairs = list(combinations(groups, 2))
    differences = array(mean(b) - mean(a) for a, b in pairs)
    se = array(mp.sqrt((fit.variance / len(a) + fit.variance / len(b)) / 2) for a, b in pairs)
    margin = se * range_quantile(0.95, 3, fit.df)
    t.check(
        "TukeyHSD",
        'numbers((pairs <- TukeyHSD(aov(mpg ~ cyl, cars))$cyl)[, "diff"])',
        differences,
        "Differences between groups of unequal size",
    )
    bound = range_margin(max(se))
    t.check(
        "TukeyHSD",
        'numbers(pairs[, c("lwr", "upr")])',
        [differences - margin, differences + margin],
        "The intervals of Tukey and Kramer",
        bound,
        RANGE,
    )
    t.check(
        "TukeyHSD",
        'numbers(pairs[, "p adj"])',
        [1 - range_cdf(q, 3, fit.df) for q in abs(differences) / se],
        "Adjusted p-values",
        RANGE_AREA,
        RANGE,
    )


def build() -> Topic:
    t = Topic("stats", "anova", "Analysis of variance and of covariance, with contrasts.")
    t.code("""
        cars <- transform(mtcars, cyl = factor(cyl), am = factor(am), gear = factor(gear))
        # Degrees of freedom, sums of squares, F and p.
        tests <- function(table, rows) numbers(table[rows, c(1, 2, ncol(table) - 1:0)])
    """)
    cars, plants = load("mtcars"), load("PlantGrowth")
    y, cyl, am, wt = cars["mpg"], dummies(cars["cyl"]), dummies(cars["am"]), [cars["wt"]]
    t.check(
        "aov",
        "tests(summary(aov(weight ~ group, PlantGrowth))[[1]], 1)",
        table(plants["weight"], [dummies(plants["group"])]),
        "One way: df, sum of squares, F and p",
        TAIL,
    )
    two_way = table(y, [cyl, am, crossed(cyl, am)])
    t.check(
        "aov",
        "tests(summary(aov(mpg ~ cyl * am, cars))[[1]], 1:3)",
        two_way,
        "Two ways, unbalanced, with sequential (type I) sums of squares",
        TAIL,
    )
    t.check(
        "anova",
        "tests(anova(lm(mpg ~ am * cyl, cars)), 1:3)",
        table(y, [am, cyl, crossed(cyl, am)]),
        "The same in the other order",
        TAIL,
    )
    gear = dummies(cars["gear"])
    t.check(
        "anova",
        "tests(anova(lm(mpg ~ cyl * gear, cars)), 1:3)",
        table(y, [cyl, gear, [c for c in crossed(cyl, gear) if any(c)]]),
        "With an empty cell, which costs the interaction a degree of freedom",
        TAIL,
    )
    t.check(
        "anova",
        "tests(anova(ancova <- lm(mpg ~ wt + cyl, cars)), 1:2)",
        table(y, [wt, cyl]),
        "Analysis of covariance",
        TAIL,
    )
    slopes = [column[-1] for column in table(y, [wt, cyl, crossed(wt, cyl)])]
    t.check(
        "anova",
        "numbers(anova(ancova, lm(mpg ~ wt * cyl, cars))[2, 3:6])",
        slopes,
        "Two nested models, as a test of parallel slopes",
        TAIL,
    )
    t.check(
        "drop1",
        'tests(drop1(ancova, test = "F"), 2:3)',
        table(y, [wt, cyl], sequential=False),
        "Each term after the other (type II)",
        TAIL,
    )
    sums = matrix([[1, 0], [0, 1], [-1, -1]])
    a, b = coded(cars["cyl"], sums), coded(cars["am"], matrix([[1], [-1]]))
    t.code(
        'balanced <- lm(mpg ~ cyl * am, cars, contrasts = list(cyl = "contr.sum", am = "contr.sum"))'
    )
    t.check(
        "drop1",
        'tests(drop1(balanced, ~ ., test = "F"), 2:4)',
        table(y, [a, b, crossed(a, b)], sequential=False),
        "Type III sums of squares, from sum contrasts",
        TAIL,
    )

    for name, coding, what in [
        ("contr.treatment", matrix([[0, 0], [1, 0], [0, 1]]), "against the first level"),
        ("contr.SAS", matrix([[1, 0], [0, 1], [0, 0]]), "against the last level"),
        ("contr.sum", sums, "against the mean"),
        ("contr.helmert", matrix([[-1, -1], [1, -1], [0, 2]]), "against the earlier levels"),
        (
            "contr.poly",
            matrix([[-1, 1], [0, -2], [1, 1]]) / array([mp.sqrt(2), mp.sqrt(6)]),
            "for linear and quadratic trend",
        ),
    ]:
        fit = LeastSquares(design(*wt, *coded(cars["cyl"], coding)), y)
        t.check(
            name,
            f"numbers(coef(summary(lm(mpg ~ wt + cyl, cars, contrasts = list(cyl = {name}(3)))))[, 1:2])",
            [fit.beta, fit.se],
            f"Contrasts {what}: estimates and standard errors",
        )
    fit = LeastSquares(design(*wt, *cyl), y)
    t.check(
        "confint",
        "numbers(coef(ancova)[3:4], confint(ancova)[3:4, ])",
        [fit.beta[2:], [side[2:] for side in fit.limits()]],
        "Adjusted differences from the first level, which is the default, and their intervals",
        TAIL,
    )
    fit = LeastSquares(design(*wt, *coded(cars["cyl"], matrix([[1, 0], [0, 0], [0, 1]]))), y)
    t.check(
        "relevel",
        'numbers(coef(lm(mpg ~ wt + relevel(cyl, "6"), cars)))',
        fit.beta,
        "Differences from a chosen level",
    )

    co2 = load("CO2")
    plant, conc, origin = dummies(co2["Plant"]), dummies(co2["conc"]), dummies(co2["Type"])
    between = rss(co2["uptake"], []) - rss(co2["uptake"], [origin])
    f = between / ((rss(co2["uptake"], [origin]) - rss(co2["uptake"], [plant])) / 10)
    t.check(
        "aov",
        "tests((strata <- summary(aov(uptake ~ Type + factor(conc) + Error(Plant), CO2)))[[1]][[1]], 1)",
        [1, between, f, f_sf(f, 1, 10)],
        "Repeated measures: the effect between subjects",
        TAIL,
    )
    t.check(
        "aov",
        "tests(strata[[2]][[1]], 1)",
        [column[1] for column in table(co2["uptake"], [plant, conc])],
        "Repeated measures: the effect within subjects",
        TAIL,
    )
    tukey(t)
    return t
