"""Rounding, and numbers as text."""

import math
from decimal import ROUND_HALF_EVEN, Context, Decimal
from fractions import Fraction
from functools import partial

from suite import COUNTED, EXACT, LAST_BITS, Topic


def listed(values: list[float]) -> str:
    return f"c({', '.join(map(str, values))})"


def build() -> Topic:
    t = Topic("base", "rounding", "Rounding, remainders, and numbers as text.")
    exact = partial(t.check, tolerance=EXACT, source=COUNTED)
    near = partial(t.check, tolerance=LAST_BITS, source=COUNTED)

    halves = [-2.5, -1.5, 0.5, 1.5, 2.5, 3.5, 0.49999, 2.50001]
    t.code(f"halves <- {listed(halves)}")
    exact(
        "round",
        "round(halves)",
        [round(Fraction(x)) for x in halves],
        "A half goes to the even number, where other software rounds away from zero",
    )
    for name, function in [("floor", math.floor), ("ceiling", math.ceil), ("trunc", math.trunc)]:
        exact(name, f"{name}(halves)", map(function, halves), f"{name}() on both sides of zero")
    exact(
        "as.integer",
        "as.integer(halves)",
        map(math.trunc, halves),
        "Conversion to an integer cuts towards zero",
    )
    for values, digits, what in [
        ([0.125, 0.375, 0.625, -0.875], 2, "Exact halves at two decimals go to the even digit"),
        ([2.675, 1.005, 0.285, 1.015], 2, "Halves that are stored a little low go down"),
        ([3.14159265, -2.71828183, 1234.56789], 4, "Four decimals"),
        ([1250, 1350, 1249.9, -1251], -2, "Hundreds"),
    ]:
        near(
            "round",
            f"round({listed(values)}, {digits})",
            [round(Fraction(x), digits) for x in values],
            what,
        )

    values = [123456.789, 0.000123456789, -9.9999951, 1.125]
    for digits, argument, what in [(6, "", "Six digits by default"), (3, ", 3", "Three digits")]:
        context = Context(prec=digits, rounding=ROUND_HALF_EVEN)
        near(
            "signif",
            f"signif({listed(values)}{argument})",
            [context.plus(Decimal(x)) for x in values],
            what,
        )

    pairs = [(7, 3), (-7, 3), (7, -3), (5.5, 2)]
    left, right = (listed(list(side)) for side in zip(*pairs))
    exact(
        "%%",
        f"{left} %% {right}",
        [a % b for a, b in pairs],
        "A remainder has the sign of the divisor",
    )
    exact("%/%", f"{left} %/% {right}", [a // b for a, b in pairs], "A quotient is rounded down")

    shown = [0.125, 2.675, 0.045, 99.996, -1.5]
    t.code(f"shown <- {listed(shown)}")
    text = [str(Decimal(x).quantize(Decimal("0.01"), ROUND_HALF_EVEN)) for x in shown]
    exact("sprintf", 'sprintf("%.2f", shown)', text, "Two decimals of the stored value, as text")
    exact(
        "formatC",
        'formatC(shown, digits = 2, format = "f")',
        text,
        "Two decimals of the stored value, as text",
    )
    exact(
        "format", "format(round(2.5, 2), nsmall = 2)", "2.50", "Trailing zeros are kept on request"
    )
    exact("format", 'format(1234567, big.mark = ",")', f"{1234567:,}", "A mark between thousands")

    ages, breaks = [17, 18, 40, 64.9, 65, 90], [0, 18, 65, 120]
    t.code(f"ages <- {listed(ages)}\nbreaks <- {listed(breaks)}")
    closed_left = [sum(b <= age for b in breaks) for age in ages]
    exact(
        "cut",
        "as.integer(cut(ages, breaks))",
        [sum(b < age for b in breaks) for age in ages],
        "A value on a break goes to the lower group by default",
    )
    exact(
        "cut",
        "as.integer(cut(ages, breaks, right = FALSE))",
        closed_left,
        "A value on a break goes to the upper group on request",
    )
    exact(
        "findInterval",
        "findInterval(ages, breaks)",
        closed_left,
        "A value on a break goes to the upper interval",
    )
    return t
