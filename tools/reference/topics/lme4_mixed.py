"""Linear and logistic mixed models."""

from mpmath import mp

import growth
from data import design, dummies, load
from suite import Defect, Topic
from theory.arrays import array
from theory.glm import expit
from theory.laplace import Logistic
from theory.optimum import Rule, compare

GRADIENT = Rule(
    "gradient",
    "lme4 accepts a scaled gradient of the deviance up to 0.002, which is 0.0014 standard errors;"
    " this is the most that so much moves the result",
    lambda _: mp.mpf("0.002") / mp.sqrt(2),
)

# These wrong answers are what lme4 1.1-31 and 2.0-6 give.
_CAUSE = "the default tolPwrss stops the inner iteration early"
EARLY_STOP = {
    "se": Defect(
        f"{_CAUSE}, which makes them up to 1.3% too small", [0.231214, 0.303151, 0.32283, 0.422049]
    ),
    "loglik": Defect(
        f"{_CAUSE}, which makes the log-likelihood 0.0003 too low", [-92.026566, 194.053133]
    ),
}


def linear(t: Topic) -> None:
    t.code(growth.R_CODE)
    n = len(growth.data()["child"])
    for slope, effects, what in [
        (False, "1", "A random intercept"),
        (True, "time", "A random intercept and slope"),
    ]:
        fit = growth.by_time(slope)
        check, count = fit.checker(t, "lmer", GRADIENT), 4 + len(fit.theta)
        check(
            f"numbers(coef(summary(fit <- lmer(distance ~ sex * time + ({effects} | child), growth)))[, 1])",
            lambda p: p.beta,
            f"{what}, by REML as is the default: estimates",
        )
        check(
            "numbers(coef(summary(fit))[, 2:3])",
            lambda p: [p.se, p.beta / p.se],
            f"{what}: standard errors and t",
        )
        check(
            "c(logLik(fit), AIC(fit), BIC(fit))",
            lambda p: [p.value, 2 * count - 2 * p.value, count * mp.log(n) - 2 * p.value],
            f"{what}: restricted log-likelihood, AIC, and BIC on n observations",
        )
        check(
            'numbers(confint(fit, "beta_", method = "Wald"))',
            lambda p: p.limits([mp.inf] * 4),
            f"{what}: Wald's 95% intervals",
        )
        check("anova(fit)[[4]]", lambda p: p.sequential()[1:], f"{what}: sequential F")
        fit.checker(t, "VarCorr", GRADIENT)(
            "as.data.frame(VarCorr(fit))$vcov",
            growth.components,
            f"{what}: variances, any covariance, and the residual variance",
        )
        fit.checker(t, "ranef", GRADIENT)(
            "numbers(ranef(fit)$child[4, ])",
            lambda p: growth.predicted_effects(p, 4),
            f"{what}: the predicted effects of a child who dropped out",
        )
    fit.checker(t, "fixef", GRADIENT)("numbers(fixef(fit))", lambda p: p.beta, "The fixed effects")
    check(
        "numbers(predict(fit)[1], predict(fit, re.form = NA)[1])",
        lambda p: [
            array([1, 0, -3, 0]) @ p.beta + own
            for own in (array([1, -3]) @ growth.predicted_effects(p, 1), 0)
        ],
        "A prediction for a child, which is the default, and for the population",
    )
    full, reduced = (growth.by_time(False, reml=False, interaction=both) for both in (True, False))
    check = full.checker(t, "lmer", GRADIENT)
    check(
        "numbers(logLik(fit <- lmer(distance ~ sex * time + (1 | child), growth, REML = FALSE)))",
        lambda p: p.value,
        "Maximum likelihood: the log-likelihood",
    )
    check(
        "numbers(coef(summary(fit))[, 1:2])",
        lambda p: [p.beta, p.se],
        "Maximum likelihood: estimates and standard errors",
    )
    compare(
        t,
        "lmer",
        "numbers(anova(update(fit, ~ . - sex:time), fit)[2, 6:8])",
        reduced,
        full,
        1,
        GRADIENT,
        "A likelihood-ratio test: statistic, df and p",
    )


def logistic(t: Topic) -> None:
    herds = load("cbpp", "lme4")
    fit = Logistic(
        design(*dummies(herds["period"])), herds["incidence"], herds["size"], herds["herd"]
    ).fit()
    t.code("model <- cbind(incidence, size - incidence) ~ period + (1 | herd)")
    check = fit.checker(t, "glmer", GRADIENT)
    for option, defects, what in [
        ("", EARLY_STOP, "Logistic, by Laplace's approximation"),
        (
            ", control = glmerControl(tolPwrss = 1e-13)",
            {},
            "With the inner iteration run to convergence",
        ),
    ]:
        check(
            f"numbers(fixef(fit <- glmer(model, cbpp, binomial{option})))",
            lambda p: p.beta[:-1],
            f"{what}: estimates",
        )
        check(
            "numbers(coef(summary(fit))[, 2])",
            lambda p: p.se[:-1],
            f"{what}: standard errors, from the Hessian of all parameters",
            defects.get("se"),
        )
        check(
            "as.data.frame(VarCorr(fit))$sdcor",
            lambda p: p.theta[-1],
            f"{what}: the standard deviation of the herds",
        )
        check(
            "c(logLik(fit), AIC(fit))",
            lambda p: [p.value, 10 - 2 * p.value],
            f"{what}: log-likelihood and AIC",
            defects.get("loglik"),
        )
    check("numbers(coef(summary(fit))[, 3])", lambda p: (p.beta / p.se)[:-1], f"{what}: z")
    check("numbers(coef(summary(fit))[-1, 4])", lambda p: p.p_values()[1:-1], f"{what}: p-values")
    check(
        'numbers(predict(fit, re.form = NA, type = "response")[1])',
        lambda p: expit(p.beta[0]),
        f"{what}: the risk in a typical herd",
    )


def build() -> Topic:
    t = Topic("lme4", "mixed", "Linear and logistic mixed models.")
    linear(t)
    logistic(t)
    return t
