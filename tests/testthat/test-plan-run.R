outcomes <- function(oq) stats::setNames(oq$requirements$outcome, oq$requirements$id)

full_plan <- function(...) {
  write_plan(
    paste("lib.loc:", planned_library()), "packages:",
    "  planned: {version: 1.10, types: [examples, tests]}", "  other:", ...
  )
}

test_that("each requirement gets the outcome that its evidence gives", {
  checked <- "evidence: checked"
  oq <- run_plan(full_plan(
    "requirements:",
    requirement("checked", "functions: planned::used", checked),
    requirement("indirect", "functions: planned::inner", checked),
    requirement("on-the-way", "functions: planned::inner"),
    requirement("only-run", "functions: planned::shown", checked),
    requirement("both", "functions: [planned::shown, other::twice]"),
    requirement("one-lacks", "functions: [planned::shown, planned::unused]"),
    requirement("wrong", "functions: [planned::wrong, planned::used]"),
    requirement("in-failed-file", "functions: planned::beside"),
    requirement("unit", "units: other/examples/a"),
    requirement("skipped-unit", "units: other/examples/b")
  ))
  expect_equal(split(oq$requirements$id, oq$requirements$outcome), list(
    failed = "wrong", met = c("checked", "on-the-way", "both", "unit"),
    `no evidence` = c("indirect", "only-run", "one-lacks", "in-failed-file", "skipped-unit")
  ))
  links <- oq$requirement_links
  expect_equal(
    unlist(links[links$id == "indirect", c("unit", "case", "call", "evidence")], use.names = FALSE),
    c("testthat/test-good.R", "a test", "indirect", "ran")
  )
  expect_equal(paste(oq$summary$package, oq$summary$type), c(
    "planned examples", "planned tests", "other examples"
  ))
  expect_output(print(oq), "Requirements.*met: 4.*Not qualified: 2 failures.*oq_starter")

  bundle <- bundle_of(oq, signed(oq_deviations(oq)))
  expect_equal(attr(summary(oq_read(bundle)), "outcome"), "qualified")
  expect_equal(oq_read(bundle)$requirements, oq$requirements)
  expect_equal(cli::hash_file_sha256(file.path(bundle, "plan.yml")), oq$session$plan_sha256)
  expect_equal(nrow(utils::read.csv(file.path(bundle, "requirement-links.csv"))), nrow(links))
})

test_that("a starter is no evidence until it is filled in, and a bad outcome never is", {
  plan <- write_plan(
    paste("lib.loc:", planned_library()), "packages: planned", "expectations: checks",
    "requirements:", requirement("A", "functions: planned::unused", "evidence: checked")
  )
  folder <- file.path(dirname(plan), "checks")
  dir.create(folder)
  first <- run_plan(plan)
  file <- suppressMessages(oq_starter(first, folder))
  expect_equal(file, file.path(folder, "planned", "unused.R"))
  expect_equal(outcomes(run_plan(plan)), c(A = "no evidence"))

  code <- sub("^# ", "", utils::tail(readLines(file), 6L))
  code <- sub("<arguments>", "", code)
  writeLines(sub("<answer>", "bad = 5", code), file)
  expect_equal(outcomes(run_plan(plan)), c(A = "no evidence"))
  writeLines(sub("<answer>", "5.00000001", code), file)
  expect_length(suppressMessages(oq_starter(first, folder)), 0L)
  oq <- run_plan(plan)
  expect_equal(conclude(oq)$title, "Qualified")
  expect_match(oq$cases$message, "Digits that agree: 8.", fixed = TRUE)
})

test_that("for base, the calls in a unit's own code count, and the record says so", {
  plan <- write_plan(
    "packages: base", "types: expectations", "expectations: .", "requirements:",
    requirement("A", "functions: base::rev", "evidence: checked"),
    requirement("B", "functions: base::names<-"), requirement("C", "functions: base::sort")
  )
  write_files(dirname(plan), list("base/a.R" = c(
    "x <- 1", "names(x) <- 'a'", "f <- function() sort(x)", "E(rev(1:2), 2:1)",
    "for (i in NULL) sort(x)", "try({ stop(); sort(x) }, silent = TRUE)",
    "tryCatch({ stop(); sort(x) }, error = identity)", "repeat { break; sort(x) }"
  )))
  oq <- run_plan(plan)
  expect_equal(outcomes(oq), c(A = "met", B = "met", C = "no evidence"))
  expect_equal(oq$requirement_links$call, c("in code", "in code"))
  expect_match(oq$requirements$message[[1L]], "base cannot be watched")
})

test_that("too little of a package is a gap, and an absent or other one is a failure", {
  oq <- run_plan(write_plan(
    paste("lib.loc:", planned_library()), "packages:", "  planned: 1.1", "  absent:",
    "  other: {min_share: 60%}", "requirements:", requirement("A", "functions: absent::f")
  ))
  log <- oq_deviations(oq)
  expect_equal(paste(log$package, log$problem), c(
    "planned Expected 1.1, and found 1.10.", "absent Expected any, and found none.",
    "(plan) no evidence: No passed unit ran absent::f (not installed).",
    "other too little ran: 1 of 2 units with code ran, and the plan asks for 60%."
  ))
  expect_equal(conclude(oq)$title, "Not qualified: 2 failures")
})

test_that("a fault in the plan, or an argument against it, stops the run before it starts", {
  dir <- tempfile()
  misspelt <- full_plan("requirements:", requirement("A", "functions: planned::shwon"))
  expect_error(
    run_plan(misspelt, dir = dir), "Line 6 .*no 'shwon' \\(did you mean shown\\?\\)",
    class = "valpack_error_plan"
  )
  plan <- full_plan("timeout: 50", "network: yes", "env: {MODE: fast}")
  for (given in list(list(timeout = 60), list("other"), list(network = FALSE), list(env = "X"))) {
    expect_error(do.call(run_plan, c(plan, given, dir = dir)), "contradicts the plan")
  }
  expect_false(dir.exists(dir))
  oq <- run_plan(plan, c("other", "planned"), timeout = 50L, env = c(MODE = "fast"))
  expect_equal(oq$session$env[["MODE"]], "fast")
})

test_that("resume, reuse, shards and future keep to the plan", {
  plan <- full_plan(
    "requirements:", requirement("A", "functions: [planned::shown, other::twice]"),
    requirement("B", "functions: planned::wrong")
  )
  whole <- run_plan(plan)
  evidence <- function(oq) {
    list(oq$requirements, oq$requirement_links, oq$results$status, sort(oq$installation$check))
  }
  shares <- lapply(1:2, function(share) run_plan(plan, shard = c(share, 2)))
  expect_equal(unlist(lapply(shares, outcomes)), c(B = "failed"))
  expect_equal(evidence(oq_merge(shares)), evidence(whole))
  expect_equal(evidence(run_plan(plan, engine = "future")), evidence(whole))
  expect_equal(evidence(run_plan(plan, reuse = whole)), evidence(whole))

  cat("# edited\n", file = plan, append = TRUE)
  expect_error(oq_merge(list(shares[[1L]], run_plan(plan, shard = c(2, 2)))), "plan_sha256")
  unlink(plan)
  expect_equal(evidence(oq_resume(cut_short(whole), quiet = TRUE)), evidence(whole))
})

test_that("the shell drafts, checks and runs a plan", {
  folder <- write_files(tempfile(), list(a.R = "planned::unused()"))
  plan <- file.path(folder, "plan.yml")
  lib <- c("--lib", planned_library())
  run <- tempfile()
  expect_equal(valpack("plan", folder, "--path", plan, lib)$status, 0L)
  expect_equal(valpack("installation", plan, lib)$status, 0L)
  expect_equal(valpack("installation", plan)$status, 1L)
  cat("donttest: true\n", file = plan, append = TRUE)
  expect_match(valpack("record", "--plan", plan, lib, "--dir", run)$stdout, "`valpack starter`")
  expect_match(valpack("starter", run, file.path(folder, "expectations"))$stdout, "Wrote 1 file")
  expect_equal(valpack("record", "whisker", "--plan", plan)$status, 3L)
  writeLines("planned::shown()", file.path(folder, "b.R"))
  expect_equal(valpack("plan", folder, "--path", plan, lib)$status, 2L)
})

test_that("the sample study goes from a draft to a bundle with its matrix", {
  oq <- study_record()
  expect_equal(attr(oq$installation, "outcome"), "qualified")
  matrix <- utils::read.csv(file.path(bundle_of(oq), "requirements.csv"))
  rownames(matrix) <- sub(":.*", "", matrix$text)
  expect_equal(matrix[c("coxph", "t.test", "mutate"), "needs"], c("checked", "checked", "ran"))
  expect_equal(matrix[c("coxph", "t.test", "mutate"), "outcome"], rep("met", 3L))
  expect_equal(matrix["source", "outcome"], "no evidence")
})
