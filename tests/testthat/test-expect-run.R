test_that("a folder's results are all gathered, with their labels and places", {
  folder <- write_files(tempfile(), list(
    a.R = c(
      "library(realtest)", "E(1, 2)", "for (n in 1:2) {", "  E(n, best = 1L, bad = 2L)", "}",
      "E(E(1, 2), P(error = TRUE, stdout = TRUE))", "E(readLines('data.txt'), 'word')"
    ),
    b.R = c("options(realtest_value_comparer = all.equal)", "stop('broken')", "E(1, 1)"),
    c.R = c("E(1L, 1, postprocessor = function(result) failstop(result))", "E(exists('n'), TRUE)"),
    d.R = "E(1, ", data.txt = "word", "inner/e.R" = "E(5, 5)"
  ))
  here <- getwd()
  expect_output(results <- run_expectations(folder), "Unmet: 1L")
  rows <- summary(results)
  expect_s3_class(rows, "data.frame")
  expect_named(rows, c("call", "match", ".file", ".line"))
  expect_identical(paste(basename(rows$.file), rows$.line, rows$call, rows$match), c(
    "a.R 2 1 fail", "a.R 4 n best", "a.R 4 n bad", "a.R 6 E(1, 2) pass",
    'a.R 7 readLines("data.txt") pass', 'b.R 2 source("b.R") fail', "c.R 1 1L fail",
    'c.R 2 exists("n") fail', 'd.R NA source("d.R") fail'
  ))
  expect_identical(results[[6]]$object$sides$error, "broken")
  expect_output(print(rows), "fail 5, pass 2, best 1, bad 1")
  expect_output(print(results[[1]]), "a.R:2")
  expect_identical(getwd(), here)
  expect_null(getOption("realtest_value_comparer"))
  expect_null(expecting$gather)

  expect_identical(summary(run_expectations(folder, "^e", recursive = TRUE))$call, "5")
  expect_refused(run_expectations(folder, "^e"), "No file")
  expect_refused(run_expectations(file.path(folder, "a.R")), "must be a folder")
  expect_refused(run_expectations(folder, "("), "regular expression")
  expect_refused(run_expectations(folder, recursive = NA), "TRUE or FALSE")
  expect_false("test_dir" %in% getNamespaceExports("valpack"))
})

test_that("files from Windows are read, and another encoding is named as the cause", {
  results <- run_expectations(write_files(tempfile(), list(
    a.R = c("\ufeff# A\r", "E(nchar('\u00e9'), 1L)\r"), b.R = c("", "E('\xe9', 1)")
  )))
  expect_identical(summary(results)$match, c("pass", "fail"))
  expect_identical(results[[1]]$.line, 2L)
  expect_match(results[[2]]$object$sides$error, "Line 2 of b.R is not UTF-8")
  expect_output(print(run_expectations(write_files(tempfile(), list(a.R = "")))), "none ran")
})
