"""Kaplan-Meier curves and log-rank tests."""

from mpmath import mp

from data import complete, levels, load, where
from suite import COUNTED, EXACT, TAIL, Topic
from theory.arrays import Array, array
from theory.distributions import chisq_sf
from theory.life_table import SCALES, kaplan_meier, log_rank, quantile, restricted_mean, step_at
from theory.optimum import gradient


def curves(t: Topic) -> None:
    aml, lung = load("aml", "survival"), load("lung", "survival")
    arm = where(aml, aml["x"] == 1)
    steps = kaplan_meier(arm["time"], arm["status"])
    t.code(
        '# One patient is censored in week 13, in which another relapses.\nmaintained <- subset(aml, x == "Maintained")'
    )
    t.check(
        "Surv",
        "numbers(unclass(Surv(c(5, 8, 9), c(2, 1, 2))))",
        [5, 8, 9, 1, 0, 1],
        "A status of 1 or 2 means censored or dead",
        EXACT,
        COUNTED,
    )
    t.check(
        "survfit",
        "(steps <- summary(survfit(Surv(time, status) ~ 1, maintained)))$surv",
        [s.survival for s in steps],
        "The Kaplan-Meier curve, with censoring at an event's time",
    )
    t.check(
        "survfit",
        "numbers(steps$time, steps$n.risk)",
        [[s.time for s in steps], [s.at_risk for s in steps]],
        "The times of events, and the numbers at risk",
        EXACT,
        COUNTED,
    )
    t.check("survfit", "steps$std.err", [s.se for s in steps], "Greenwood's standard errors")
    t.check(
        "survfit",
        "c(steps$lower, steps$upper)",
        zip(*(s.limits() for s in steps)),
        "95% limits, by default on the log scale and cut at 1",
    )
    for scale in list(SCALES)[1:]:
        t.check(
            "survfit",
            f'numbers(summary(survfit(Surv(time, status) ~ 1, maintained, conf.type = "{scale}"))[limits])',
            zip(*(s.limits(scale) for s in steps)),
            f"95% limits on the {scale} scale",
        )
    t.check(
        "survfit",
        "numbers(summary(survfit(Surv(time, status) ~ 1, maintained, conf.int = 0.9))[limits])",
        zip(*(s.limits(level=0.9) for s in steps)),
        "90% limits",
    )
    t.check(
        "survfit",
        "c(steps$cumhaz, steps$std.chaz)",
        [[s.hazard for s in steps], [mp.sqrt(s.hazard_variance) for s in steps]],
        "The cumulative hazard of Nelson and Aalen, and its standard error",
    )
    t.check(
        "survfit",
        "summary(survfit(Surv(time, status) ~ 1, maintained, stype = 2))$surv",
        [mp.exp(-s.hazard) for s in steps],
        "The curve that follows from that hazard",
    )
    t.check(
        "survfit",
        "numbers(steps$table[medians])",
        quantile(steps, 0.5),
        "The median, whose upper limit is not reached",
        EXACT,
    )
    t.check(
        "survfit",
        "numbers(quantile(survfit(Surv(1:4, rep(1, 4)) ~ 1), 0.5, conf.int = FALSE))",
        quantile(kaplan_meier(array([1, 2, 3, 4]), array([1] * 4)), 0.5)[0],
        "Where the curve stays at a half, the median is by convention the midpoint",
        EXACT,
    )

    sexes = [
        kaplan_meier(part["time"], part["status"] - 1)
        for part in (where(lung, lung["sex"] == sex) for sex in (1, 2))
    ]
    t.check(
        "survfit",
        "numbers(summary(fit <- survfit(Surv(time, status) ~ sex, lung))$table[, medians])",
        zip(*(quantile(s, 0.5) for s in sexes)),
        "Medians of two groups, and their limits",
        EXACT,
    )
    quartiles = [quantile(s, share) for share in (0.25, 0.5, 0.75) for s in sexes]
    t.check(
        "survfit",
        "numbers(quantile(fit))",
        zip(*quartiles),
        "Quartiles of two groups, and their limits",
        EXACT,
    )
    t.check(
        "survfit",
        'numbers(quantile(survfit(Surv(time, status) ~ sex, lung, conf.type = "log-log"), 0.5))',
        zip(*(quantile(s, 0.5, "log-log") for s in sexes)),
        "Medians with limits from the log-log scale",
        EXACT,
    )
    marks = [step_at(s, day) for s in sexes for day in (180, 365)]
    t.check(
        "survfit",
        'numbers(summary(fit, times = c(180, 365))[c("surv", "std.err", limits)])',
        zip(*([s.survival, s.se, *s.limits()] for s in marks)),
        "Survival at 6 and 12 months, with standard errors and limits",
    )
    t.check(
        "survfit",
        'numbers(summary(fit, rmean = 500)$table[, c("rmean", "se(rmean)")])',
        zip(*(restricted_mean(s, 500) for s in sexes)),
        "Mean survival up to day 500, and its standard error",
    )
    heart = load("heart", "survival")
    late = kaplan_meier(heart["stop"], heart["event"], heart["start"])
    t.check(
        "survfit",
        "summary(survfit(Surv(start, stop, event) ~ 1, heart), times = c(30, 365))$surv",
        [step_at(late, day).survival for day in (30, 365)],
        "With delayed entry",
    )


def competing(t: Topic) -> None:
    times, causes = [1, 2, 2, 3, 4, 4, 5, 6, 7, 8, 9, 10], [1, 2, 1, 0, 1, 0, 2, 1, 0, 2, 1, 0]
    t.code(
        f'month <- c({", ".join(map(str, times))})\ncause <- factor(c({", ".join(map(str, causes))}), labels = c("censored", "relapse", "death"))'
    )

    def states(weights: Array) -> Array:
        shares = array([1, 0, 0])
        for at in range(1, 9):
            at_risk = mp.fsum(w for w, time in zip(weights, times) if time >= at)
            first, second = (
                mp.fsum(w for w, *case in zip(weights, times, causes) if case == [at, k])
                for k in (1, 2)
            )
            shares = shares + array([-first - second, first, second]) * (shares[0] / at_risk)
        return shares

    ones = array([1] * len(times))
    t.check(
        "survfit",
        "numbers((risks <- summary(survfit(Surv(month, cause) ~ 1), times = 8))$pstate)",
        states(ones),
        "Competing risks: the estimates of Aalen and Johansen",
    )
    t.check(
        "survfit",
        "numbers(risks$std.err)",
        [mp.norm(column) for column in gradient(states, ones).T],
        "Competing risks: standard errors, by the infinitesimal jackknife",
    )


def tests(t: Topic) -> None:
    aml, veteran = load("aml", "survival"), load("veteran", "survival")
    lung = complete(load("lung", "survival"), "ph.ecog")
    lung["status"] = lung["status"] - 1
    for code, frame, group, strata, rho, what in [
        ("x, aml", aml, "x", None, 0, "Two groups"),
        ("celltype, veteran", veteran, "celltype", None, 0, "Four groups"),
        ("trt + strata(celltype), veteran", veteran, "trt", "celltype", 0, "With strata"),
        ("ph.ecog, lung", lung, "ph.ecog", None, 0, "With a missing value and a group of one"),
        ("x, aml, rho = 1", aml, "x", None, 1, "Weighted by survival, after Peto and Peto"),
    ]:
        chi, observed, expected = log_rank(
            frame["time"], frame["status"], frame[group], frame.get(strata), rho
        )
        t.check(
            "survdiff",
            f'numbers((test <- survdiff(Surv(time, status) ~ {code}))[c("chisq", "pvalue")])',
            [chi, chisq_sf(chi, len(observed) - 1)],
            f"{what}: the log-rank statistic and p",
            TAIL,
        )
        t.check(
            "survdiff",
            "numbers(rowSums(cbind(test$obs)), rowSums(cbind(test$exp)))",
            [observed, expected],
            f"{what}: observed and expected events",
        )

    arms = [where(veteran, veteran["trt"] == arm) for arm in levels(veteran["trt"])]
    t.check(
        "pyears",
        'numbers(pyears(Surv(time, status) ~ trt, veteran)[c("pyears", "event")])',
        [[sum(arm["time"]) / 365.25 for arm in arms], [sum(arm["status"]) for arm in arms]],
        "Years at risk, of 365.25 days, and events",
    )


def build() -> Topic:
    t = Topic("survival", "curves", "Kaplan-Meier curves, competing risks and log-rank tests.")
    t.code('limits <- c("lower", "upper")\nmedians <- c("median", "0.95LCL", "0.95UCL")')
    curves(t)
    competing(t)
    tests(t)
    return t
