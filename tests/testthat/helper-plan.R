# Returns the file.
write_plan <- function(..., folder = tempfile("plan")) {
  file.path(write_files(folder, list(plan.yml = c(...))), "plan.yml")
}

run_plan <- function(plan, ...) oq_record(plan = plan, ..., quiet = TRUE)

draft_plan <- function(...) suppressMessages(oq_plan(...))

# `used` is checked by a test, `shown` only has an example, and `wrong` fails a test.
planned_library <- local({
  lib <- NULL
  function() {
    if (!is.null(lib)) return(lib)
    lib <<- install_package(
      "planned", list(shown = "shown()"), fields = list(Version = "1.10"),
      code = c(
        "used <- function() inner()", "inner <- function() 1", "shown <- function() 2",
        "wrong <- function() 3", "beside <- function() 4", "unused <- function() 5"
      ),
      files = list(
        "tests/testthat.R" = "testthat::test_check('planned')",
        "tests/testthat/test-good.R" = a_test("expect_equal(used(), 1)"),
        "tests/testthat/test-bad.R" = c(
          a_test("expect_equal(wrong(), 0)"), "test_that('other', { expect_equal(beside(), 4) })"
        )
      )
    )
    install_package("other", list(a = "twice(1)", b = "\\dontrun{twice(2)}"), lib = lib)
  }
})

requirement <- function(id, ...) sprintf("  - {id: %s, %s}", id, paste(..., sep = ", "))

# From a draft of the sample study to its record. Tests that only read it share this one.
study_record <- local({
  oq <- NULL
  function() {
    if (!is.null(oq)) return(oq)
    folder <- tempfile("study")
    dir.create(folder)
    file.copy(testthat::test_path("fixtures", "study"), folder, recursive = TRUE)
    plan <- file.path(folder, "study", "plan.yml")
    draft_plan(dirname(plan), plan)
    # The lockfile is from one machine, and all examples of base and stats would take a minute.
    text <- gsub("version: [^,]*, (source: [^,]*, )?|^r: .*", "", readLines(plan))
    text <- sub("(base|stats): .*", "\\1: {types: reference}", text)
    writeLines(c(text, "document: {number: VAL-101, must_sign: [reviewed, approved]}"), plan)
    oq <<- run_plan(plan, network = !has_namespaces, dir = tempfile())
  }
})
