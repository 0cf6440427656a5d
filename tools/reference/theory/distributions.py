"""Distribution functions from their definitions. Each quantile is confirmed by SciPy."""

from collections.abc import Callable
from functools import cache
from itertools import count

from mpmath import mp
from scipy import optimize, stats

from suite import Tolerance
from theory.arrays import Array, Number, agree

SERIES = Tolerance(
    "series", "the series of a non-central distribution is cut off at 1e-9 or less", abs=1e-9
)


def invert(function: Callable[[Number], Number], target: Number, second: float) -> Number:
    """Solves function(x) = target > 0, and demands that the second source has the same x."""
    start = mp.mpf(f"{second:.9g}")
    # In units of the start, and in logarithms, a root at 1e-100 is as easy as one at 1.
    scale = mp.findroot(
        lambda u: mp.log(function(start * u) / target), (1, 1 + mp.mpf("1e-10")), tol=1e-60
    )
    agree(start * scale, second, 1e-7)
    return start * scale


def solve(function: Callable[[Number], Number], target: Number, low: float, high: float) -> Number:
    """The same, where the second source is SciPy's search between two bounds."""
    second = optimize.brentq(lambda x: float(function(mp.mpf(x)) - target), low, high, xtol=1e-13)
    return invert(function, target, second)


def beta_cdf(x: Number, a: Number, b: Number) -> Number:
    return mp.betainc(a, b, 0, x, regularized=True)


def gamma_cdf(x: Number, shape: Number) -> Number:
    return mp.gammainc(shape, 0, x, regularized=True)


def gamma_sf(x: Number, shape: Number) -> Number:
    return mp.gammainc(shape, x, mp.inf, regularized=True)


def chisq_sf(x: Number, df: Number) -> Number:
    return gamma_sf(mp.mpf(x) / 2, mp.mpf(df) / 2)


def f_sf(x: Number, df1: Number, df2: Number) -> Number:
    return beta_cdf(df2 / (df2 + df1 * mp.mpf(x)), mp.mpf(df2) / 2, mp.mpf(df1) / 2)


def two_sided(t: Number, df: Number = mp.inf) -> Number:
    return 2 * mp.ncdf(-abs(t)) if df == mp.inf else f_sf(mp.mpf(t) ** 2, 1, df)


def t_sf(t: Number, df: Number) -> Number:
    return two_sided(t, df) / 2 if t > 0 else 1 - two_sided(t, df) / 2


@cache
def critical(level: Number = 0.95, df: Number = mp.inf) -> Number:
    """The multiple of a standard error in a two-sided interval."""
    alpha = 1 - mp.mpf(level)
    law = stats.norm() if df == mp.inf else stats.t(float(df))
    return invert(lambda t: two_sided(t, df), alpha, law.isf(float(alpha) / 2))


def interval(
    estimate: Number | Array, se: Number | Array, df: Number = mp.inf, level: Number = 0.95
) -> list:
    return [estimate - se * critical(level, df), estimate + se * critical(level, df)]


def normal_quantile(p: Number) -> Number:
    return mp.sqrt(2) * mp.erfinv(2 * mp.mpf(p) - 1)


def beta_quantile(p: Number, a: Number, b: Number) -> Number:
    return invert(lambda x: beta_cdf(x, a, b), p, stats.beta.ppf(float(p), float(a), float(b)))


def gamma_quantile(p: Number, shape: Number) -> Number:
    return invert(lambda x: gamma_cdf(x, shape), p, stats.gamma.ppf(float(p), float(shape)))


def f_quantile(p: Number, df1: int, df2: int) -> Number:
    return invert(lambda x: f_sf(x, df1, df2), 1 - mp.mpf(p), stats.f.ppf(float(p), df1, df2))


def binomial_pmf(k: int, n: int, p: Number) -> Number:
    return mp.binomial(n, k) * mp.mpf(p) ** k * (1 - mp.mpf(p)) ** (n - k)


def poisson_pmf(k: Number, rate: Number) -> Number:
    return mp.exp(-mp.mpf(rate)) * mp.mpf(rate) ** k / mp.factorial(k)


def negative_binomial_log_pmf(k: Number, size: Number, mu: Number) -> Number:
    size, mu = mp.mpf(size), mp.mpf(mu)
    ways = mp.loggamma(k + size) - mp.loggamma(size) - mp.loggamma(k + 1)
    return ways + size * mp.log(size / (size + mu)) + k * mp.log(mu / (size + mu))


def hypergeometric_pmf(k: int, white: int, black: int, drawn: int) -> Number:
    return mp.binomial(white, k) * mp.binomial(black, drawn - k) / mp.binomial(white + black, drawn)


def poisson_mixture(term: Callable[[int], Number], rate: Number) -> Number:
    """The mean of term(J) for a Poisson J, where the terms are of modest size."""
    total = mp.zero
    for j in count():
        weight = poisson_pmf(j, rate)
        total += weight * term(j)
        if j > rate and weight < mp.mpf("1e-40"):
            return total


def noncentral_t_cdf(t: Number, df: Number, shift: Number) -> Number:
    t, df, shift = mp.mpf(t), mp.mpf(df), mp.mpf(shift)
    if t < 0:
        return 1 - noncentral_t_cdf(-t, df, -shift)
    x = t**2 / (t**2 + df)

    def term(j: int) -> Number:
        odd = shift / mp.sqrt(2) * mp.factorial(j) / mp.gamma(j + 1.5)
        return beta_cdf(x, j + 0.5, df / 2) + odd * beta_cdf(x, j + 1, df / 2)

    return mp.ncdf(-shift) + poisson_mixture(term, shift**2 / 2) / 2


def noncentral_f_cdf(x: Number, df1: Number, df2: Number, shift: Number) -> Number:
    y = df1 * mp.mpf(x) / (df1 * mp.mpf(x) + df2)
    return poisson_mixture(
        lambda j: beta_cdf(y, mp.mpf(df1) / 2 + j, mp.mpf(df2) / 2), mp.mpf(shift) / 2
    )
