"""Risk sets, and the estimates and tests that need nothing else."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from mpmath import mp

from theory.arrays import Array, Number, array, inverse
from theory.distributions import critical


@dataclass(frozen=True)
class Step:
    """The estimates just after an event. `greenwood` is the variance of log survival."""

    time: Number
    at_risk: int
    survival: Number
    greenwood: Number
    hazard: Number
    hazard_variance: Number

    @property
    def se(self) -> Number:
        return self.survival * mp.sqrt(self.greenwood)

    def limits(self, scale: str = "log", level: float = 0.95) -> list[Number]:
        s = self.survival
        if s == 0:
            return [mp.nan, mp.nan]
        forth, back = SCALES[scale]
        margin = critical(level) * self.se * abs(mp.diff(forth, s))
        return sorted(min(1, max(0, back(forth(s) + side * margin))) for side in (-1, 1))


SCALES: dict[str, tuple[Callable, Callable]] = {
    "log": (mp.log, mp.exp),
    "log-log": (lambda s: mp.log(-mp.log(s)), lambda x: mp.exp(-mp.exp(x))),
    "plain": (lambda s: s, lambda x: x),
    "logit": (lambda s: mp.log(s / (1 - s)), lambda x: 1 / (1 + mp.exp(-x))),
    "arcsin": (lambda s: mp.asin(mp.sqrt(s)), lambda x: mp.sin(x) ** 2),
}


def risk_sets(
    time: Array, event: Array, entry: Array | None = None
) -> list[tuple[Number, Array, Array]]:
    """For each time of an event, who is at risk and who fails. The censored leave afterwards."""
    entry = time * 0 - 1 if entry is None else entry
    return [
        (at, (entry < at) & (time >= at), (time == at) & (event == 1))
        for at in sorted(set(time[event == 1]))
    ]


def kaplan_meier(time: Array, event: Array, entry: Array | None = None) -> list[Step]:
    steps = [Step(mp.zero, len(time), mp.one, mp.zero, mp.zero, mp.zero)]
    for at, risk, failed in risk_sets(time, event, entry):
        n, d, last = int(risk.sum()), mp.mpf(int(failed.sum())), steps[-1]
        greenwood = last.greenwood + (d / (n * (n - d)) if d < n else mp.nan)
        steps.append(
            Step(
                at,
                n,
                last.survival * (1 - d / n),
                greenwood,
                last.hazard + d / n,
                last.hazard_variance + d / n**2,
            )
        )
    return steps[1:]


def step_at(steps: list[Step], time: Number) -> Step:
    return [step for step in steps if step.time <= time][-1]


def quantile(steps: list[Step], share: float, scale: str = "log") -> list[Number | None]:
    """When the curve and its two limits first fall below 1 - share. None if they never do."""
    curves = zip(*([step.survival, *step.limits(scale)] for step in steps))
    answers = []
    for curve in curves:
        reached = [s.time for s, value in zip(steps, curve) if value < 1 - share + mp.mpf("1e-40")]
        passed = [s.time for s, value in zip(steps, curve) if value < 1 - share - mp.mpf("1e-40")]
        answers.append((reached[0] + passed[0]) / 2 if passed else None)
    return answers


def restricted_mean(steps: list[Step], horizon: int) -> list[Number]:
    """The area under the curve, and its standard error."""
    steps = [step for step in steps if step.time < horizon]
    pieces = np.diff(array([step.time for step in steps] + [horizon])) * array(
        step.survival for step in steps
    )
    increments = np.diff(array([0] + [step.greenwood for step in steps]))
    variance = mp.fsum(mp.fsum(pieces[k:]) ** 2 * increments[k] for k in range(len(steps)))
    return [steps[0].time + mp.fsum(pieces), mp.sqrt(variance)]


def log_rank(
    time: Array, event: Array, group: Array, strata: Array | None = None, rho: int = 0
) -> tuple[Number, Array, Array]:
    """The statistic, and the observed and expected events of each group."""
    members = [group == level for level in sorted(set(group))]
    strata = time * 0 if strata is None else strata
    observed = expected = variance = 0
    for stratum in sorted(set(strata)):
        inside, survival = strata == stratum, mp.one
        for _, risk, failed in risk_sets(time[inside], event[inside]):
            n, d = (
                array(int((who & member[inside]).sum()) for member in members)
                for who in (risk, failed)
            )
            shares, weight = n / sum(n), survival**rho
            observed, expected = observed + d * weight, expected + shares * sum(d) * weight
            if sum(n) > 1:
                variance = variance + (np.diag(shares) - np.outer(shares, shares)) * (
                    weight**2 * sum(d) * (sum(n) - sum(d)) / (sum(n) - 1)
                )
            survival *= 1 - sum(d) / sum(n)
    excess = (observed - expected)[1:]
    return excess @ inverse(variance[1:, 1:]) @ excess, observed, expected
