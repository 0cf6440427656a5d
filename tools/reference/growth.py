"""The repeated measures that nlme, lme4, mmrm and emmeans are all given, and the fits to them."""

from functools import cache

import statsmodels.api as sm
from mpmath import mp

from data import Frame, design, dummies, load, where
from theory import structures
from theory.arrays import Array, agree, array, floats, matrix
from theory.mixed import Repeated, RepeatedFit, State, Structure

R_CODE = """
    # 27 children at four ages. Every fourth misses the last visit, and every ninth the second.
    number <- rep(1:27, each = 4)
    growth <- with(nlme::Orthodont, data.frame(distance, sex = Sex, time = age - 11))
    growth <- cbind(growth, child = factor(number), step = 1:4, visit = factor(1:4))
    growth <- subset(growth, !(number %% 4 == 0 & step == 4 | number %% 9 == 0 & step == 2))
"""

# The difference between the sexes at the last visit, and the interaction, in distance ~ sex * visit.
LAST_VISIT = array([0, 1, 0, 0, 0, 0, 0, 1])
INTERACTION = matrix([int(j == k) for j in range(8)] for k in (5, 6, 7))


@cache
def data() -> Frame:
    raw = load("Orthodont", "nlme")
    child, step = array(k // 4 + 1 for k in range(108)), raw["age"] / 2 - 3
    frame = {
        "distance": raw["distance"],
        "sex": raw["Sex"] - 1,
        "time": raw["age"] - 11,
        "step": step,
        "child": child,
    }
    return where(frame, ~((child % 4 == 0) & (step == 4) | (child % 9 == 0) & (step == 2)))


def _model(x: Array, structure: Structure, reml: bool) -> Repeated:
    return Repeated(x, data()["distance"], data()["child"], data()["step"] - 1, structure, reml)


@cache
def by_visit(structure: Structure, sds: int, others: int, reml: bool = True) -> RepeatedFit:
    """distance ~ sex * visit"""
    sex, visits = data()["sex"], dummies(data()["step"])
    return _model(design(sex, *visits, *(sex * v for v in visits)), structure, reml).fit(
        [0.7] * sds + [0.5] * others
    )


@cache
def by_time(slope: bool, reml: bool = True, interaction: bool = True) -> RepeatedFit:
    """distance ~ sex * time, with random effects. statsmodels is a third source."""
    sex, time = data()["sex"], data()["time"]
    x = design(sex, time, sex * time) if interaction else design(sex, time)
    fit = _model(x, structures.random_effects, reml).fit(
        [0.3, 0.5, -1.5, 0.1] if slope else [0.3, 0.5]
    )
    z = floats(design(time))[:, : 1 + slope]
    third = sm.MixedLM(floats(data()["distance"]), floats(x), floats(data()["child"]), z).fit(
        reml=reml, method="bfgs", gtol=1e-7
    )
    agree([fit.best.beta, fit.value], [third.fe_params, third.llf], 1e-7)
    return fit


def components(state: State) -> list:
    """The variances of the random effects, any covariance, and the residual variance."""
    g = structures.random_covariance(state.theta)
    return [g.diagonal(), g[0, 1:], mp.exp(2 * state.theta[0])]


def predicted_effects(state: State, child: int) -> Array:
    rows = state.model.rows[child - 1]
    z = structures.random_design(state.theta)[state.model.visit[rows]]
    return structures.random_covariance(state.theta) @ z.T @ state.weighted_residuals(rows)
