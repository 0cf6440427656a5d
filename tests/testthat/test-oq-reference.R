test_that("the known answers hold, and each listed function is checked by a direct call", {
  covered <- oq_reference()
  packages <- Filter(function(name) nzchar(system.file(package = name)), unique(covered$package))
  covered <- covered[covered$package %in% packages, ]
  functions <- unique(paste0(covered$package, "::", covered[["function"]]))
  oq <- run_plan(write_plan(
    paste("packages:", toString(c(packages, "whisker"))), "types: reference", "requirements:",
    sprintf("  - {id: %d, functions: '%s', evidence: checked}", seq_along(functions), functions)
  ))
  expect_equal(oq$cases$message[oq$cases$status != "pass"], character())
  expect_equal(oq$requirements$message[oq$requirements$outcome != "met"], character())
  expect_gte(nrow(oq$cases), 500L)
  expect_gte(length(functions), 80L)
  expect_match(oq$cases$description, "Source: .*Tolerance: ")
  expect_equal(oq$details$reason[oq$details$package == "whisker"], "no_suite")
})

test_that("a package without known answers has no gap, and a changed default is caught", {
  expect_equal(conclude(record("whisker", types = c("examples", "reference")))$title, "Qualified")

  lib <- withr::local_tempdir()
  file.copy(find.package("survival"), lib, recursive = TRUE)
  cat(
    file = file.path(lib, "survival", "R", "survival"), append = TRUE,
    "formals(survdiff)$rho <- 1\n"
  )
  oq <- record("survival", lib, types = "reference")
  expect_match(oq$cases$case[oq$cases$status == "fail"], "survdiff", all = FALSE)
})

test_that("a file can be copied as one's own, reused and replayed", {
  file <- with(oq_reference("MASS"), file[[1L]])
  own <- write_files(tempfile(), list("MASS/mine.R" = readLines(file)))
  oq <- record("MASS", types = c("expectations", "reference"), expectations = own)
  expect_equal(oq$suites$origin, c("expectations", "reference"))
  expect_equal(unique(oq$results$status), "pass")
  project <- tempfile()
  utils::capture.output(oq_replay(oq, "MASS", basename(file), project))
  expect_true(file.exists(file.path(project, "files", "reference", basename(file))))
  skip_if_not(has_namespaces)
  expect_true(all(record("MASS", types = "reference", reuse = oq)$details$reused))
})
