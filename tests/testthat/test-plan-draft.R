# The functions that a study of these files uses, with "?" as the package of unresolved ones.
found_in <- function(..., lib = .libPaths()) {
  uses <- draft_plan(write_files(tempfile(), list(...)), tempfile(), lib)
  uses <- uses[!is.na(uses[["function"]]), ]
  paste0(ifelse(is.na(uses$package), "?", uses$package), "::", uses[["function"]])
}

test_that("a study's functions are found, with their packages, titles and places", {
  plan <- tempfile()
  uses <- draft_plan(test_path("fixtures", "study"), plan)
  by_package <- split(uses[["function"]], uses$package)
  expect_equal(by_package$survival, c(NA, "Surv", "coxph", "survdiff", "survfit"))
  expect_equal(by_package$stats, c(NA, "coef", "median", "t.test"))
  expect_equal(
    by_package$dplyr, c(NA, "%>%", "across", "filter", "group_by", "mutate", "summarise")
  )
  expect_true(all(uses$planned))
  text <- readLines(plan)
  at <- grep("survival::coxph", text)
  expect_match(text[[at - 2L]], "used in scripts/efficacy.R:5$")
  expect_match(text[[at - 1L]], "coxph: Fit Proportional Hazards Regression Model")
  expect_match(text, "survival: {version: 3.5-3, source: CRAN, types", fixed = TRUE, all = FALSE)
})

test_that("a function counts however it is used, and a variable or a column does not", {
  expect_setequal(
    found_in(a.R = c(
      "sapply(x, sd); do.call('rbind', x); g <- var; glm(y ~ time, family = binomial)",
      "levels(x$a)[1] <- 'b'; x |> rev(); x %in% y; h <- function(f = mad) f(pi)",
      "df <- x$weights(); lapply(df, h); h(time); mystery(); tools::toTitleCase; stats::nope()",
      "h(t.test); knitr::opts_chunk$set(); plot(1)"
    )),
    c(
      paste0("base::", c("sapply", "do.call", "rbind", "levels<-", "rev", "%in%", "lapply")),
      paste0("stats::", c("sd", "var", "glm", "binomial", "mad", "t.test")),
      "graphics::plot", "tools::toTitleCase", "?::mystery", "?::stats::nope"
    )
  )
})

test_that("a bare name goes to the package that R would find, also through another", {
  lib <- install_package("first", code = "filter <- lag <- solo <- function() 1")
  install_package("second", code = "lag <- function() 2", lib = lib)
  withr::with_envvar(c(R_LIBS = lib), install_package(
    "verse", code = "core <- 'second'", lib = lib,
    fields = list(Depends = "first", Imports = "second, stats, utils, tools, methods")
  ))
  expect_setequal(
    found_in(a.R = "library(second); require('first'); lag(); filter()", lib = lib),
    c("base::library", "base::require", "first::lag", "first::filter")
  )
  expect_setequal(
    found_in(a.R = "library(verse)", b.r = "lag(); solo(); sd <- function() 1; sd()", lib = lib),
    c("base::library", "second::lag", "first::solo")
  )
})

test_that("only code that runs is read in a document, and a broken chunk hides no other", {
  expect_setequal(
    found_in(a.qmd = c(
      "```{r}", "#| eval: false", "sd(1)", "```", "```{python}", "var(1)", "```", "`{r} rev(1)`",
      "```{r}", "broken(", "```", "  ```{R label}", "  mad(1)", "  ```"
    )),
    c("base::rev", "stats::mad", "?::(code that does not parse)")
  )
})

test_that("a plan that exists is left alone, and what it lacks is reported", {
  plan <- write_plan("packages: stats", "requirements:", requirement("A", "functions: stats::sd"))
  before <- readLines(plan)
  study <- write_files(tempfile(), list(a.R = "sd(stats::mad(splines::bs(1)))"))
  said <- capture_messages(uses <- oq_plan(study, plan))
  expect_equal(uses[["function"]][!uses$planned], c(NA, "bs", "mad"))
  expect_match(said, "stats::mad, in a.R:1", all = FALSE)
  expect_equal(readLines(plan), before)
})

test_that("names, a DESCRIPTION and a lockfile give the packages", {
  packages <- function(from) draft_plan(from, tempfile())$package
  expect_equal(packages(c("whisker", "glue")), c("whisker", "glue"))
  expect_equal(packages(system.file("DESCRIPTION", package = "splines")), c("graphics", "stats"))
  expect_true("survival" %in% packages(test_path("fixtures", "study", "renv.lock")))
  expect_error(packages("wisker"), "did you mean whisker")
})

test_that("a study's text cannot add to the plan", {
  study <- write_files(tempfile(), list("a\nr: 1.0 #.R" = "sd(1); `b\\ntimeout: 1`()"))
  draft_plan(study, plan <- tempfile())
  expect_equal(read_plan(plan)$r, as.character(getRversion()))
  expect_length(read_plan(plan)$arguments, 0L)
})
