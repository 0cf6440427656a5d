"""Nonlinear least squares, root finding and integration."""

from collections.abc import Callable
from functools import cached_property

from mpmath import mp
from scipy import optimize

from data import load, where
from suite import ROOT, Defect, Source, Tolerance, Topic
from theory.arrays import Array, Number, agree, array, cross, each, floats, inverse
from theory.distributions import solve
from theory.optimum import Fit, Point, Rule, gradient

Curve = Callable[[Array], Array]
SOURCE = Source("squares", "the sum of squares, minimised at 50 digits (mpmath) and again by SciPy")


class CurvePoint(Point):
    def __init__(self, curve: Curve, y: Array, theta: Array) -> None:
        self.curve, self.df = curve, len(y) - len(theta)
        super().__init__(lambda at: loglik(curve, y, at), theta)
        self.sigma = mp.norm(y - curve(theta)) / mp.sqrt(self.df)

    @cached_property
    def cov(self) -> Array:
        slopes = gradient(self.curve, self.theta).T
        return inverse(cross(slopes, slopes)) * self.sigma**2


def loglik(curve: Curve, y: Array, theta: Array) -> Number:
    return -len(y) * (mp.log(2 * mp.pi * mp.norm(y - curve(theta)) ** 2 / len(y)) + 1) / 2


def fit_curve(
    t: Topic, arguments: str, curve: Curve, y: Array, start: list[float], what: str
) -> Callable[..., None]:
    second = optimize.least_squares(
        lambda at: floats(y - curve(array(at))), start, xtol=1e-15, ftol=1e-15, gtol=1e-15
    ).x
    fit = Fit(lambda at: CurvePoint(curve, y, at), lambda at: loglik(curve, y, at), second, SOURCE)
    agree(fit.theta, second, 1e-6)
    text = (
        "nls() stops at a relative offset of 1e-5, which is 1e-5 x sqrt(n) standard errors; twice that"
        " is allowed for curvature, and 1e-6 for its numerical derivatives"
    )
    check = fit.checker(
        t, "nls", Rule("offset", text, lambda _: 2e-5 * mp.sqrt(len(y)), floor=1e-6)
    )
    check(f"numbers(coef(fit <- nls({arguments})))", lambda p: p.beta, f"{what}: estimates")
    check("numbers(coef(summary(fit))[, 2])", lambda p: p.se, f"{what}: standard errors")
    check("numbers(coef(summary(fit))[, 4])", lambda p: p.p_values(p.df), f"{what}: p-values")
    check(
        "c(sigma(fit), df.residual(fit), logLik(fit))",
        lambda p: [p.sigma, p.df, p.value],
        f"{what}: sigma, df and log-likelihood",
    )
    return check


def build() -> Topic:
    t = Topic("stats", "nls", "Nonlinear least squares, root finding and integration.")
    enzyme = where(load("Puromycin"), load("Puromycin")["state"] == 1)
    conc = enzyme["conc"]
    t.code('treated <- subset(Puromycin, state == "treated")')
    fit_curve(
        t,
        "rate ~ top * conc / (half + conc), treated, c(top = 200, half = 0.1)",
        lambda b: conc * b[0] / (conc + b[1]),
        enzyme["rate"],
        [200, 0.1],
        "An Emax curve",
    )

    assay = where(load("DNase"), [True] * 16 + [False] * 160)
    logs = each(mp.log, assay["conc"])
    fit_curve(
        t,
        "density ~ SSfpl(log(conc), low, high, middle, width), DNase[1:16, ]",
        lambda b: (b[1] - b[0]) / (each(mp.exp, (b[2] - logs) / b[3]) + 1) + b[0],
        assay["density"],
        [0, 2, 1, 1],
        "A logistic curve of four parameters",
    )

    drug = where(load("Theoph"), [True] * 11 + [False] * 121)

    def one_compartment(b: Array) -> Array:
        out, into, clearance = map(mp.exp, b)
        return (
            drug["Dose"]
            * each(lambda time: mp.exp(-out * time) - mp.exp(-into * time), drug["Time"])
            * (out * into / (clearance * (into - out)))
        )

    check = fit_curve(
        t,
        "conc ~ SSfol(Dose, Time, lKe, lKa, lCl), Theoph[1:11, ]",
        one_compartment,
        drug["conc"],
        [-3, 0.5, -4],
        "One compartment after an oral dose",
    )
    defect = Defect(
        "SSfol() finds starting values only for parameters named lKe, lKa and lCl", error="log_ke"
    )
    check(
        "numbers(coef(nls(conc ~ SSfol(Dose, Time, log_ke, log_ka, log_cl), Theoph[1:11, ])))",
        lambda p: p.beta,
        "The same estimates under other names",
        defect,
    )

    search = Tolerance("search", "the search stops within 1.2e-4 by default", abs=2e-4)
    root = solve(lambda x: x * mp.exp(x), 2, 0, 2)
    t.check(
        "uniroot", "uniroot(function(x) x * exp(x) - 2, c(0, 2))$root", root, "A root", search, ROOT
    )
    t.check(
        "uniroot",
        "uniroot(function(x) x * exp(x) - 2, c(0, 2), tol = 1e-12)$root",
        root,
        "A root, to a tolerance that is asked for",
        Tolerance("asked", "the one that the call asks for", abs=1e-12),
        ROOT,
    )
    t.check(
        "optimize",
        "optimize(function(x) exp(x) - 3 * x, c(0, 3))$minimum",
        mp.log(3),
        "A minimum",
        search,
    )
    t.check(
        "integrate",
        "integrate(function(x) exp(-x^1.5), 0, Inf, rel.tol = 1e-10)$value",
        mp.gamma(mp.mpf(5) / 3),
        "The mean of a Weibull time, as the area under its curve",
        Tolerance("asked", "the one that the call asks for", rel=1e-10),
    )
    return t
