"""The studentised range, for Tukey's comparisons."""

from functools import cache

from mpmath import mp
from scipy import stats

from suite import Source, Tolerance, round_up
from theory.arrays import Number, agree, array

RANGE = Source("range", "the double integral, by mpmath, confirmed by SciPy to 10 decimals")
RANGE_AREA = Tolerance(
    "quadrature", "R's quadrature of the range drops pieces below 1e-8; ten are allowed", abs=1e-7
)


def range_margin(se: Number) -> Tolerance:
    """For limits that lie a quantile of the range times `se` from their estimate."""
    text = "R documents the quantile of the range to 1e-4, which the standard error scales"
    return Tolerance("secant", text, abs=round_up(se * 1e-4))


def _range_cdf(q: Number, means: int, df: int) -> Number:
    """Both integrands are smooth and die away fast, so equal steps converge geometrically."""
    grid = [(z, mp.npdf(z), mp.ncdf(z)) for z in array(range(-36, 37)) / 4]
    total = weights = mp.zero
    for step in range(-70, 26):
        s = mp.exp(step * mp.mpf("0.4") / mp.sqrt(2 * df))
        weight = s**df * mp.exp(-df * s**2 / 2)
        inner = mp.fsum(
            density * (mp.ncdf(z + q * s) - below) ** (means - 1) for z, density, below in grid
        )
        total += weight * means * inner / 4
        weights += weight
    return total / weights


def range_cdf(q: Number, means: int, df: int) -> Number:
    """The studentised range, to 10 decimals at least."""
    ours = _range_cdf(q, means, df)
    agree(ours, stats.studentized_range.cdf(float(q), means, df), 1e-10)
    return ours


@cache
def range_quantile(p: float, means: int, df: int) -> Number:
    second = stats.studentized_range.ppf(p, means, df)
    low = mp.mpf(f"{second:.5f}")
    step = mp.mpf("1e-6")
    at_low, at_high = (_range_cdf(q, means, df) for q in (low, low + step))
    ours = low + step * (p - at_low) / (at_high - at_low)
    agree(ours, second)
    return ours
