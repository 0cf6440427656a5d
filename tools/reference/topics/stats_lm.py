"""Linear regression."""

from mpmath import mp

from data import complete, design, load
from suite import TAIL, Topic
from theory.arrays import Array, array, each, matrix, mean
from theory.distributions import interval
from theory.linear import LeastSquares


def fit_summary(fit: LeastSquares, has_intercept: bool = True) -> list:
    centre = mp.fdot(fit.weights, fit.y) / sum(fit.weights) if has_intercept else 0
    total, terms = mp.fdot(fit.weights, (fit.y - centre) ** 2), len(fit.beta) - has_intercept
    adjusted = 1 - fit.variance / (total / (terms + fit.df))
    return [
        mp.sqrt(fit.variance),
        1 - fit.rss / total,
        adjusted,
        fit.f_test(total - fit.rss, terms)[0],
        terms,
        fit.df,
    ]


def ordinary(t: Topic) -> None:
    cars = load("mtcars")
    fit = LeastSquares(design(cars["wt"], cars["hp"]), cars["mpg"])
    t.check("lm", "numbers(coef(fit <- lm(mpg ~ wt + hp, mtcars)))", fit.beta, "Coefficients")
    t.check(
        "lm",
        "numbers(coef(summary(fit))[, -1])",
        [fit.se, fit.beta / fit.se, fit.p_values()],
        "Standard errors, t and p",
        TAIL,
    )
    t.check(
        "lm",
        "numbers(summary(fit)[overall])",
        fit_summary(fit),
        "Sigma, both R-squared, and F with its df",
    )
    t.check("vcov", "numbers(vcov(fit))", fit.cov, "The covariance of the coefficients")
    t.check("confint", "numbers(confint(fit))", fit.limits(), "95% intervals", TAIL)
    t.check("confint", "numbers(confint(fit, level = 0.9))", fit.limits(0.9), "90% intervals", TAIL)
    t.check("sigma", "sigma(fit)", mp.sqrt(fit.variance), "The residual standard deviation")
    t.check("logLik", "numbers(logLik(fit))", fit.loglik, "The log-likelihood")
    t.check("AIC", "AIC(fit)", 8 - 2 * fit.loglik, "AIC, which counts the variance as a parameter")
    t.check("BIC", "BIC(fit)", 4 * mp.log(32) - 2 * fit.loglik, "BIC")

    t.code("new <- data.frame(wt = c(2, 3.5), hp = c(100, 200))")
    means, se = fit.combine(matrix([[1, 2, 100], [1, 3.5, 200]]))
    t.check("predict", "numbers(predict(fit, new))", means, "Predicted means")
    t.check(
        "predict", "numbers(predict(fit, new, se.fit = TRUE)$se.fit)", se, "Their standard errors"
    )
    for kind, spread in [("confidence", se), ("prediction", each(mp.sqrt, se**2 + fit.variance))]:
        t.check(
            "predict",
            f'numbers(predict(fit, new, interval = "{kind}"))',
            [means, interval(means, spread, fit.df)],
            f"95% {kind} intervals",
        )

    h = fit.leverage
    standard = fit.residuals / each(mp.sqrt, fit.variance * (1 - h))
    deleted = standard * each(mp.sqrt, (fit.df - 1) / (fit.df - standard**2))
    for name, values, what in [
        ("residuals", fit.residuals, "Residuals"),
        ("hatvalues", h, "Leverages"),
        ("rstandard", standard, "Standardised residuals"),
        ("rstudent", deleted, "Studentised residuals"),
        ("cooks.distance", standard**2 * h / (3 * (1 - h)), "Cook's distances"),
    ]:
        t.check(name, f"numbers({name}(fit)[c(1, 17, 31)])", values[[0, 16, 30]], what)


def variants(t: Topic) -> None:
    cars, air = load("mtcars"), complete(load("airquality"), "Ozone", "Solar.R")
    for code, fit, has_intercept, what in [
        (
            "mpg ~ wt, mtcars, weights = 1 / hp",
            LeastSquares(design(cars["wt"]), cars["mpg"], 1 / cars["hp"]),
            True,
            "With weights",
        ),
        (
            "Ozone ~ Solar.R + Wind, airquality",
            LeastSquares(design(air["Solar.R"], air["Wind"]), air["Ozone"]),
            True,
            "With missing values",
        ),
        (
            "disp ~ 0 + wt, mtcars",
            LeastSquares(cars["wt"][:, None], cars["disp"]),
            False,
            "Through the origin, where R-squared is about zero by R's convention",
        ),
    ]:
        t.check(
            "lm",
            f"numbers(coef(summary(fit <- lm({code})))[, c(1, 2, 4)])",
            [fit.beta, fit.se, fit.p_values()],
            f"{what}: coefficients, standard errors and p",
            TAIL,
        )
        t.check(
            "lm",
            "numbers(summary(fit)[overall], logLik(fit))",
            [fit_summary(fit, has_intercept), fit.loglik],
            f"{what}: sigma, both R-squared, F, df and log-likelihood",
        )
    t.check(
        "lm",
        "numbers(coef(lm(mpg ~ wt + I(2 * wt), mtcars)))",
        [LeastSquares(design(cars["wt"]), cars["mpg"]).beta, None],
        "A column that depends on an earlier one gets no coefficient",
    )


def ill_conditioned(t: Topic) -> None:
    longley = dict(load("longley"))
    employed = longley.pop("Employed")
    x = array(range(21))
    quintic = design(*(x**k for k in range(1, 6)))
    years = x + 1000
    t.code("""
        x <- 0:20
        quintic <- outer(x, 1:5, `^`)
        noise <- (x * x * 7) %% 11 - 5
        year <- 1000 + x
    """)
    noise = array(int(v) ** 2 * 7 % 11 - 5 for v in x)
    for code, fit, what in [
        (
            "Employed ~ ., longley",
            LeastSquares(design(*longley.values()), employed),
            "Longley's collinear data",
        ),
        (
            "1 + rowSums(quintic) + 100 * noise ~ quintic",
            LeastSquares(quintic, quintic.sum(axis=1) + noise * 100),
            "A raw polynomial of degree 5",
        ),
        (
            "x * x + noise ~ year + I(year^2)",
            LeastSquares(design(years, years**2), x * x + noise),
            "A parabola far from the origin",
        ),
    ]:
        t.check(
            "lm",
            f"numbers(coef(fit <- lm({code})))",
            fit.beta,
            f"{what}: coefficients",
            fit.conditioned(),
        )
        t.check(
            "lm",
            "numbers(coef(summary(fit))[, 2], sigma(fit))",
            [fit.se, mp.sqrt(fit.variance)],
            f"{what}: standard errors and sigma",
            fit.conditioned(),
        )

    basis: list[Array] = []
    for power in range(4):
        column = (x - mean(x)) ** power
        column = column - sum(earlier * mp.fdot(earlier, column) for earlier in basis)
        basis.append(column / mp.norm(column))
    t.check(
        "poly",
        "numbers(poly(x, 3)[c(1, 8), ])",
        [column[[0, 7]] for column in basis[1:]],
        "Orthogonal polynomials",
    )


def build() -> Topic:
    t = Topic("stats", "lm", "Linear regression, with ill-conditioned designs too.")
    t.code('overall <- c("sigma", "r.squared", "adj.r.squared", "fstatistic")')
    ordinary(t)
    variants(t)
    ill_conditioned(t)
    return t
