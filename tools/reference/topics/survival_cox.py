"""Cox regression."""

from itertools import permutations

import numpy as np
from mpmath import mp

from data import complete, dummies, load
from suite import COUNTED, ROUNDING, TAIL, Topic
from theory.arrays import Array, Number, array, each, inverse, matrix, standard_errors
from theory.cox import Cox
from theory.distributions import chisq_sf, interval
from theory.life_table import kaplan_meier
from theory.optimum import Fit, Point, compare, gradient, hessian, newton_rule

NEWTON = newton_rule("newton", "coxph()", "1e-9")


def score_test(score: Array, information: Array) -> Number:
    return score @ inverse(information) @ score


def report(t: Topic, function: str, arguments: str, model: Cox, what: str) -> Fit:
    fit = model.fit()
    check, zero, df = fit.checker(t, function, NEWTON), fit.theta * 0, len(fit.theta)
    null = model.loglik(zero)
    check(
        f"numbers(coef(fit <- {function}({arguments})))",
        lambda p: p.beta,
        f"{what}: log hazard ratios",
    )
    check("numbers(coef(summary(fit))[, 3])", lambda p: p.se, f"{what}: standard errors")
    check("numbers(coef(summary(fit))[, 5])", lambda p: p.p_values(), f"{what}: Wald's p-values")
    check(
        "numbers(summary(fit)$conf.int[, -2])",
        lambda p: [each(mp.exp, v) for v in (p.beta, *p.limits())],
        f"{what}: hazard ratios and their 95% intervals",
    )
    check(
        "numbers(fit$loglik, summary(fit)$logtest)",
        lambda p: [null, p.value, 2 * (p.value - null), df, chisq_sf(2 * (p.value - null), df)],
        f"{what}: log-likelihoods, and their ratio's test with df and p",
    )
    chi = score_test(gradient(model.loglik, zero), -hessian(model.loglik, zero))
    t.check(
        function,
        "numbers(summary(fit)$sctest)",
        [chi, df, chisq_sf(chi, df)],
        f"{what}: the score test, df and p",
        TAIL,
    )
    return fit


def proportionality(model: Cox, beta: Array, scale: Array) -> list:
    """Score tests for adding covariate x scale(time): for each covariate, and then for all."""
    u, v, size = gradient(model.terms, beta), -hessian(model.terms, beta), len(beta)
    centred = scale - sum(scale) / len(scale)
    score = np.concatenate([beta * 0, u @ centred])
    information = np.block([[v @ centred ** (i + j) for j in (0, 1)] for i in (0, 1)])
    rows = []
    for added in [[k] for k in range(size)] + [list(range(size))]:
        kept = [*range(size), *(size + k for k in added)]
        chi = score_test(score[kept], information[np.ix_(kept, kept)])
        rows.append([chi, len(added), chisq_sf(chi, len(added))])
    return list(zip(*rows))


def hazard_steps(model: Cox, beta: Array, until: Number) -> list[tuple[Number, Array]]:
    """Each event's share of the baseline hazard, and the mean covariates of its risk set."""
    risks, steps = each(mp.exp, model.x @ beta), []
    for at, risk, failed in model.sets:
        d = int(failed.sum())
        for k in range(d if at <= until else 0):
            weights = (risks - risks * failed * (mp.mpf(k) / d if model.ties == "efron" else 0))[
                risk
            ]
            steps.append((1 / mp.fsum(weights), weights @ model.x[risk] / mp.fsum(weights)))
    return steps


def predicted(model: Cox, p: Point, x: Array, day: int) -> list[Number]:
    """Survival, its standard error and its limits."""
    steps, risk = hazard_steps(model, p.beta, day), mp.exp(x @ p.beta)
    slope = sum((x - centre) * step for step, centre in steps)
    hazard = risk * mp.fsum(step for step, _ in steps)
    se = risk * mp.sqrt(mp.fsum(step**2 for step, _ in steps) + slope @ p.cov @ slope)
    return [mp.exp(-hazard), mp.exp(-hazard) * se, *each(mp.exp, interval(-hazard, se))]


def derived(t: Topic, model: Cox, fit: Fit) -> None:
    """What is computed from the default fit to the veterans."""
    check = fit.checker(t, "coxph", NEWTON)
    check(
        "numbers(fit$wald.test, AIC(fit))",
        lambda p: [score_test(p.beta, p.cov), 2 * len(p.beta) - 2 * p.value],
        "Wald's test of all terms, and AIC",
    )
    check("numbers(confint(fit))", lambda p: p.limits(), "Intervals of the log hazard ratios")
    compare(
        t,
        "coxph",
        "numbers(anova(fit)[3, 2:4])",
        Cox(model.time, model.event, [model.x[:, 0]]).fit(),
        fit,
        1,
        NEWTON,
        "The likelihood-ratio test of the last term: statistic, df and p",
    )
    new = matrix([[2, 70], [1, 40]])
    t.code("new <- data.frame(trt = c(2, 1), karno = c(70, 40))")
    centred = new - model.x.sum(axis=0) / len(model.x)
    check(
        "numbers(predict(fit, new, se.fit = TRUE))",
        lambda p: [centred @ p.beta, standard_errors(centred @ p.cov @ centred.T)],
        "Linear predictors, by convention from the mean covariates, and their standard errors",
    )
    alone = [0, 1, 9]  # No other patient died on their days.
    check(
        "numbers(residuals(fit)[c(1, 2, 10)])",
        lambda p: [
            model.event[i] + mp.log(predicted(model, p, model.x[i], model.time[i])[0])
            for i in alone
        ],
        "Martingale residuals",
    )
    fit.checker(t, "survfit", NEWTON)(
        'numbers(summary(survfit(fit, new), times = 90)[c("surv", "std.err", "lower", "upper")])',
        lambda p: zip(*(predicted(model, p, x, 90) for x in new)),
        "Predicted survival at day 90, with standard errors and limits",
    )
    fit.checker(t, "basehaz", NEWTON)(
        "with(basehaz(fit, centered = FALSE), hazard[time %in% c(30, 100)])",
        lambda p: [
            mp.fsum(step for step, _ in hazard_steps(model, p.beta, day)) for day in (30, 100)
        ],
        "The baseline hazard at covariates of zero",
    )
    fit.checker(t, "basehaz", NEWTON)(
        "with(basehaz(fit), hazard[time == 100])",
        lambda p: -mp.log(predicted(model, p, new[0] - centred[0], 100)[0]),
        "The baseline hazard, by default at the mean covariates",
    )

    steps = kaplan_meier(model.time, model.event)
    for option, scale, what in [
        (
            "",
            array([0] + [1 - step.survival for step in steps[:-1]]),
            "by default against 1 - survival just before each event",
        ),
        (', transform = "log"', array(mp.log(step.time) for step in steps), "against log time"),
    ]:
        fit.checker(t, "cox.zph", NEWTON)(
            f"numbers(cox.zph(fit{option})$table)",
            lambda p: proportionality(model, p.beta, scale),
            f"Score tests of proportional hazards, {what}: statistics, df and p",
        )

    risk, time, event = model.x @ fit.theta, model.time, model.event
    pairs = [
        mp.sign(risk[i] - risk[j])
        for i, j in permutations(range(len(time)), 2)
        if event[i] and (time[i], 0) < (time[j], 1 - event[j])
    ]
    counts = [pairs.count(kind) for kind in (1, -1, 0)]
    t.check(
        "concordance",
        "numbers(concordance(fit)$count[1:3], concordance(fit)$concordance)",
        [counts, (counts[0] + mp.mpf(counts[2]) / 2) / len(pairs)],
        "Harrell's C, after the pairs that agree, disagree and tie",
        ROUNDING,
        COUNTED,
    )


def robust_se(model: Cox, p: Point, cluster: Array) -> Array:
    """From the score residuals, for Breslow's ties."""
    risks, residuals = each(mp.exp, model.x @ p.beta), model.x * 0
    for _, risk, failed in model.sets:
        shares = risks[risk] / mp.fsum(risks[risk])
        centred = model.x[risk] - shares @ model.x[risk]
        residuals[risk] += (
            centred * (failed[risk].astype(object) - shares * int(failed.sum()))[:, None]
        )
    influence = (
        np.array([residuals[cluster == one].sum(axis=0) for one in sorted(set(cluster))]) @ p.cov
    )
    return array(mp.norm(column) for column in influence.T)


def build() -> Topic:
    t = Topic("survival", "cox", "Cox regression, with each method for ties.")
    veteran, heart, kidney = (load(name, "survival") for name in ("veteran", "heart", "kidney"))
    data = (veteran["time"], veteran["status"], [veteran["trt"], veteran["karno"]])
    formula = "Surv(time, status) ~ trt + karno"
    model = Cox(*data)
    derived(
        t,
        model,
        report(t, "coxph", f"{formula}, veteran", model, "Efron's ties, which are the default"),
    )
    report(
        t, "coxph", f'{formula}, veteran, ties = "breslow"', Cox(*data, "breslow"), "Breslow's ties"
    )
    aml = load("aml", "survival")
    report(
        t,
        "coxph",
        'Surv(time, status) ~ x, aml, ties = "exact"',
        Cox(aml["time"], aml["status"], dummies(aml["x"]), "exact"),
        "Exact ties, which in R means the discrete likelihood",
    )
    report(
        t,
        "coxph",
        f"{formula} + strata(celltype), veteran",
        Cox(*data, strata=veteran["celltype"]),
        "With strata",
    )
    lung = complete(load("lung", "survival"), "ph.ecog")
    report(
        t,
        "coxph",
        "Surv(time, status) ~ sex + ph.ecog, lung",
        Cox(lung["time"], lung["status"] - 1, [lung["sex"], lung["ph.ecog"]]),
        "With a missing value",
    )
    report(
        t,
        "coxph",
        "Surv(start, stop, event) ~ age + transplant, heart",
        Cox(
            heart["stop"],
            heart["event"],
            [heart["age"], *dummies(heart["transplant"])],
            entry=heart["start"],
        ),
        "With a covariate that changes over time",
    )

    model = Cox(kidney["time"], kidney["status"], [kidney["age"], kidney["sex"]], "breslow")
    model.fit().checker(t, "coxph", NEWTON)(
        'numbers(coef(summary(coxph(Surv(time, status) ~ age + sex, kidney, ties = "breslow", cluster = id)))[, 4])',
        lambda p: robust_se(model, p, kidney["id"]),
        "Robust standard errors, for two times in each patient",
    )
    women = load("infert")
    matched = Cox(
        women["case"] * 0 + 1,
        women["case"],
        [women["spontaneous"], women["induced"]],
        "exact",
        women["education"],
    )
    matched.fit().checker(t, "clogit", NEWTON)(
        "numbers(coef(summary(clogit(case ~ spontaneous + induced + strata(education), infert)))[, c(1, 3)])",
        lambda p: [p.beta, p.se],
        "Conditional logistic regression, exact by default: log odds ratios and standard errors",
    )
    return t
