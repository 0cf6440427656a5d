# Analyses of a simulated trial, with the defaults of each function, and the numbers that a report
# would quote from them. They decide whether a defect matters. They share no data or code with the
# reference suite, and know no right answers: a defect matters if it moves what they give.

simulate_trial <- function(size = 90L) {
  set.seed(2)
  arm <- gl(2L, 1L, size, c("placebo", "active"))
  site <- factor(sample(c("a", "b", "c"), size, replace = TRUE))
  base <- stats::rnorm(size, 50, 8)
  effect <- 0.6 * (arm == "active") + (base - 50) / 16
  exposure <- stats::runif(size, 0.5, 2)
  dose <- rep_len(c(1, 2, 5, 10, 20, 50), size)
  data.frame(
    id = factor(seq_len(size)), arm, site, base, exposure, dose,
    y = base + 3 * effect + stats::rnorm(size, 0, 7),
    cured = stats::rbinom(size, 1L, stats::plogis(effect - 0.4)),
    before = stats::rbinom(size, 1L, 0.3),
    count = stats::rnbinom(size, 2, mu = 3 * exposure * exp(-effect / 2)),
    grade = cut(effect + stats::rlogis(size), c(-Inf, -0.5, 0.5, 1.5, Inf), ordered_result = TRUE),
    time = ceiling(stats::rweibull(size, 1.3, 20 * exp(effect / 2))),
    status = stats::rbinom(size, 1L, 0.8),
    level = 80 * dose / (6 + dose) + stats::rnorm(size, 0, 5)
  )
}

simulate_visits <- function(trial) {
  visits <- trial[rep(1:40, each = 3L), c("id", "arm", "base")]
  visits$week <- rep(1:3, 40L)
  visits$visit <- factor(visits$week)
  own <- function(sd) rep(stats::rnorm(40L, 0, sd), each = 3L)
  visits$y <- visits$base / 2 + visits$week * (1 + (visits$arm == "active") + own(1.5)) + own(4) +
    stats::rnorm(120L, 0, 2)
  visits$cured <- stats::rbinom(120L, 1L, stats::plogis(own(1.5) + (visits$arm == "active") - 0.5))
  visits[-c(6L, 15L, 29L, 30L, 77L, 102L), ]
}

quoted_of_test <- function(test) {
  test[c("estimate", "stderr", "statistic", "parameter", "p.value", "conf.int")]
}

quoted_of_model <- function(fit) {
  list(stats::coef(summary(fit)), stats::logLik(fit), stats::AIC(fit))
}

tests_of_stats <- alist(
  t.test(y ~ arm, trial), t.test(trial$y - trial$base), wilcox.test(y ~ arm, trial),
  wilcox.test(count ~ arm, trial), wilcox.test(trial$y[1:25] - trial$base[1:25]),
  wilcox.test(trial$y - trial$base), kruskal.test(count ~ site, trial),
  friedman.test(matrix(trial$count, ncol = 3L)), chisq.test(trial$arm, trial$cured),
  chisq.test(trial$site, trial$cured), fisher.test(trial$arm, trial$cured),
  fisher.test(trial$site, trial$cured), mcnemar.test(trial$before, trial$cured),
  mantelhaen.test(trial$arm, trial$cured, trial$site), binom.test(sum(trial$cured), 90),
  mantelhaen.test(trial$arm, trial$grade, trial$site), prop.test(sum(trial$before), 90),
  prop.test(table(trial$arm, trial$cured)), prop.trend.test(c(5, 9, 16), c(30, 31, 29)),
  poisson.test(c(31, 52), c(40, 44)), poisson.test(12, 8), cor.test(trial$y, trial$base),
  var.test(y ~ arm, trial), oneway.test(y ~ site, trial), bartlett.test(y ~ site, trial),
  ks.test(trial$y[1:20], trial$y[21:45]), pairwise.t.test(trial$y, trial$dose),
  pairwise.wilcox.test(trial$level[1:36], trial$dose[1:36])
)

analyses <- list(
  stats = c(lapply(tests_of_stats, function(test) call("quoted_of_test", test)), alist(
    with(trial, list(sd(y), var(y), median(y), quantile(y), IQR(y), mad(y), fivenum(y))),
    with(trial, list(cor(y, base), cov(y, base), weighted.mean(y, exposure), ecdf(y)(50))),
    p.adjust(c(0.001, 0.02, 0.013, 0.3)),
    list(power.t.test(40, 0.6)$power, power.t.test(delta = 0.4, power = 0.8)$n),
    list(power.prop.test(60, 0.2, 0.45)$power, power.prop.test(NULL, 0.2, 0.45, power = 0.8)$n),
    power.anova.test(3, 20, 1, 8)$power,
    list(quoted_of_model(fit <- lm(y ~ base + arm + site, trial)), confint(fit), anova(fit),
         summary(fit)[c("sigma", "r.squared", "adj.r.squared", "fstatistic")], drop1(fit),
         predict(fit, trial[1:2, ], interval = "confidence"), BIC(fit)),
    list(summary(fit <- aov(y ~ site + arm, trial)), TukeyHSD(fit)),
    list(quoted_of_model(fit <- glm(cured ~ base + arm, binomial, trial)), confint(fit),
         confint.default(fit), anova(fit, test = "Chisq"), predict(fit, trial[1:2, ])),
    quoted_of_model(glm(count ~ arm + offset(log(exposure)), poisson, trial)),
    quoted_of_model(nls(level ~ top * dose / (half + dose), trial, c(top = 70, half = 5)))
  )),
  survival = alist(
    list(summary(fit <- survfit(Surv(time, status) ~ arm, trial))$table, quantile(fit),
         summary(fit, times = c(10, 20))[c("n.risk", "surv", "std.err", "lower", "upper")]),
    survdiff(Surv(time, status) ~ arm, trial)[c("obs", "exp", "chisq", "pvalue")],
    survdiff(Surv(time, status) ~ arm + strata(site), trial)[c("chisq", "pvalue")],
    list(quoted_of_model(fit <- coxph(Surv(time, status) ~ arm + base, trial)), anova(fit),
         summary(fit)[c("conf.int", "logtest", "sctest", "waldtest", "concordance")],
         cox.zph(fit)$table, summary(survfit(fit, trial[1L, ]), times = 15)[c("surv", "lower")]),
    quoted_of_model(coxph(Surv(time, status) ~ arm + strata(site), trial)),
    list(summary(fit <- survreg(Surv(time, status) ~ arm + base, trial))[c("table", "chi")],
         AIC(fit), predict(fit, trial[1:2, ]))
  ),
  nlme = alist(
    list(quoted_of_model(fit <- lme(y ~ base + arm * week, visits, ~ 1 | id)), anova(fit),
         intervals(fit), getVarCov(fit)),
    list(quoted_of_model(fit <- lme(y ~ arm * week, visits, ~ week | id)), getVarCov(fit)),
    list(quoted_of_model(fit <- gls(y ~ arm * visit, visits, corCompSymm(form = ~ 1 | id))),
         anova(fit), intervals(fit)),
    quoted_of_model(gls(y ~ arm * visit, visits, corAR1(form = ~ week | id))),
    quoted_of_model(
      gls(y ~ arm * visit, visits, corSymm(form = ~ week | id), varIdent(form = ~ 1 | visit))
    )
  ),
  MASS = alist(
    list(quoted_of_model(fit <- glm.nb(count ~ arm + offset(log(exposure)), trial)),
         fit[c("theta", "SE.theta")], confint(fit)),
    list(quoted_of_model(fit <- polr(grade ~ arm + site, trial, Hess = TRUE)), confint(fit))
  ),
  lme4 = alist(
    list(quoted_of_model(fit <- lmer(y ~ base + arm * week + (1 | id), visits)), anova(fit),
         as.data.frame(VarCorr(fit))),
    list(quoted_of_model(fit <- lmer(y ~ arm * week + (week | id), visits)), VarCorr(fit)),
    list(quoted_of_model(fit <- glmer(cured ~ arm + (1 | id), visits, binomial)), VarCorr(fit))
  ),
  mmrm = alist(
    list(quoted_of_model(fit <- mmrm::mmrm(y ~ base + arm * visit + us(visit | id), visits)),
         confint(fit), mmrm::VarCorr(fit), mmrm::df_md(fit, diag(7L)[6:7, ]), BIC(fit)),
    quoted_of_model(mmrm::mmrm(y ~ arm * visit + ar1(visit | id), visits))
  ),
  emmeans = alist(
    list(summary(means <- emmeans(fit <- lm(y ~ base + arm + site, trial), ~ site)),
         summary(pairs(means)), confint(pairs(means)), summary(contrast(means)), joint_tests(fit)),
    list(summary(means <- emmeans(glm(cured ~ base + arm, binomial, trial), ~ arm)),
         summary(pairs(means), type = "response"), summary(means, type = "response"))
  )
)

numbers_in <- function(x) {
  if (is.list(x)) return(unlist(lapply(unname(unclass(x)), numbers_in)))
  if (is.numeric(x)) as.double(x)
}

trial_data <- list(trial = simulate_trial())
trial_data$visits <- simulate_visits(trial_data$trial)

# NULL if the analysis raised an error.
quoted_by <- function(analysis) {
  where <- list2env(trial_data, parent = globalenv())
  quietly <- function(code) suppressMessages(suppressWarnings(code))
  tryCatch(c(double(), numbers_in(quietly(eval(analysis, where)))), error = function(error) NULL)
}

# The largest relative change. A number that appears, goes or turns missing is an infinite one.
largest_change <- function(old, new) {
  if (length(old) != length(new) || !identical(is.finite(old), is.finite(new))) return(Inf)
  max(0, (abs(new - old) / pmax(abs(old), 1e-300))[is.finite(old)])
}
