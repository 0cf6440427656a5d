"""Means of one or two samples, with their standard errors."""

from mpmath import mp

from theory.arrays import Array, Number, mean, variance

Summary = tuple[Number, Number, Number]  # The estimate, its standard error, and the df.


def one_sample(x: Array) -> Summary:
    return mean(x), mp.sqrt(variance(x) / len(x)), len(x) - 1


def welch(x: Array, y: Array) -> Summary:
    a, b = variance(x) / len(x), variance(y) / len(y)
    return (
        mean(x) - mean(y),
        mp.sqrt(a + b),
        (a + b) ** 2 / (a**2 / (len(x) - 1) + b**2 / (len(y) - 1)),
    )


def pooled_variance(groups: list[Array]) -> tuple[Number, int]:
    df = sum(len(g) - 1 for g in groups)
    return mp.fsum((len(g) - 1) * variance(g) for g in groups) / df, df


def student(x: Array, y: Array, groups: list[Array] | None = None) -> Summary:
    pooled, df = pooled_variance(groups or [x, y])
    return mean(x) - mean(y), mp.sqrt(pooled / len(x) + pooled / len(y)), df
