lib <- unpacked_library()
call_of <- function(name, ...) as.call(c(call("::", quote(unpacked), as.symbol(name)), ...))
unpack_own <- function(name, ..., settings = list()) {
  call <- do.call(call_of, c(name, eval(substitute(alist(...)))), quote = TRUE)
  do.call(unpack, c(call, settings, env = parent.frame()))
}
expect_full <- function(unpacked, ...) {
  testthat::expect_equal(unpacked$reasons, character())
  expect_replays_without(unpacked, ...)
}
shape <- structure(list(size = 2), class = c("square", "shape"))

test_that("helpers and constants are extracted, each function with its origin and title", {
  unpacked <- unpack_own("chain", 1)
  expect_equal(unpacked$functions$name, c("chain", "link_1", "link_2", "link_3"))
  expect_equal(unpacked$objects, "scale_factor")
  expect_full(unpacked)
  script <- paste(readLines(unpacked$script), collapse = "\n")
  expect_text(script, "# From unpacked::chain\n# Follow a Chain\n", fixed = TRUE)
  expect_text(script, "# From unpacked:::link_1\n# (no help page)\n", fixed = TRUE)
  expect_text(script, "Package: unpacked 1.0\n# Repository: Shelf\n# Licence: CC0\n# R: R ")
  expect_text(script, "Reported only:\n#   locale: .*time zone: ")
})

test_that("past the depth limit, the replay uses the installed package", {
  expect_equal(unpack_own("chain", 1, settings = list(max_depth = 3))$status, "full")
  unpacked <- unpack_own("chain", 1, settings = list(max_depth = 1))
  expect_equal(unpacked$reasons, "The depth limit of 1 leaves out link_2.")
  expect_text(expect_replays(unpacked, c(lib, .libPaths())), "used the installed unpacked")
  expect_text(run_script(unpacked$dir), "link_2 was not extracted, and unpacked is not installed")
})

test_that("a live call that gives another result is an error", {
  unpacked <- unpack_own("chain", 1)
  other <- install_package("unpacked", code = "chain <- function(x) 0")
  output <- run_script(unpacked$dir, libs = other)
  expect_text(output, "Checked: the replay's result .*\nFAILED: a live call")
  expect_equal(attr(output, "status"), 1L)
})

test_that("a generic resolves to its method, and NextMethod() works", {
  unpacked <- unpack_own("area", shape, settings = list(dispatch = "static"))
  expect_setequal(unpacked$functions$name, c("area.square", "area.shape", "area"))
  expect_equal(unpacked$result, 4.5)
  expect_full(unpacked)
})

test_that("candidates are the methods that the code could reach, and static leaves them out", {
  unpacked <- unpack_own("total", list(shape))
  expect_setequal(
    unpacked$functions$name, c("total", "area", "area.circle", "area.shape", "area.square")
  )
  expect_full(unpacked)
  static <- unpack_own("total", list(shape), settings = list(dispatch = "static"))
  expect_equal(static$functions$name, c("total", "area"))
  expect_text(static$reasons, "left out: area.circle")
  expect_text(source_here(static$dir), "verified")
})

test_that("a method that only R's own code reaches is extracted, and the tables are left intact", {
  table <- baseenv()$.__S3MethodsTable__.
  grades <- structure(c("a", "bbb", "cc"), class = "grade")
  unpacked <- unpack_own("best", grades)
  expect_equal(unpacked$functions$name, c("best", "rank_of_grade"))
  expect_full(unpacked)
  source_here(unpacked$dir)
  expect_identical(table$xtfrm.grade, asNamespace("unpacked")$rank_of_grade)
  expect_false("valpack_watch" %in% all.names(substitute(print.lm, table)))
})

test_that("helpers work as values, by name, and inside closures", {
  expect_full(unpack_own("indirect", 1:3, "steep"))
  expect_full(unpack_own("each", 1:2, 3:4))
  expect_full(unpack_own("adder", 1))
  expect_full(unpack_own("whose"))
  add_one <- asNamespace("unpacked")$adder(1)
  expect_full(unpack(add_one(2)))
})

test_that("the package's state and options are those from before the call", {
  unpack_own("ticket")
  unpacked <- unpack_own("ticket")
  expect_gt(unpacked$result, 1)
  expect_text(expect_replays(unpacked, c(lib, .libPaths())), "Checked: a live call")
  withr::local_options(unpacked.scale = 5, unpacked.token = "hunter2")
  unpacked <- unpack_own("draw", 2)
  expect_equal(unpacked$state$uncaptured, "the option unpacked.token")
  expect_replays(unpacked)
})

test_that("exports of other packages are listed, and text survives another locale", {
  unpacked <- unpack_own("escape", "<")
  expect_text(readLines(unpacked$script), "packages: whisker::whisker.escape$", all = FALSE)
  expect_full(unpacked, env = c(LC_ALL = "C"))
  expect_text(unpack_own("version")$reasons, "asks for the installed package")
  expect_equal(unpack_own("label", not + evaluated)$result, "not + evaluated")
})

test_that("the scan finds each kind of risky call", {
  unpacked <- unpack_own("risky")
  expect_equal(
    unpacked$risks$call,
    c("system2", "download.file", "unlink", "cat to a file", "eval", "Sys.setenv")
  )
  expect_text(readLines(unpacked$script), "runs a program: system2.., in risky", all = FALSE)
})
