record <- function(packages, lib = .libPaths(), ..., network = !has_namespaces) {
  oq_record(packages, lib.loc = lib, ..., network = network, quiet = TRUE)
}

unit_keys <- function(rows) paste(rows$package, rows$type, rows$unit, sep = "/")

by_unit <- function(oq, column) stats::setNames(oq$details[[column]], oq$details$unit)

# `cases` gives the code of topics under the reason that each must get:
# list(error = list(topic = "stop()"), completed = ...). Returns the record.
expect_reasons <- function(cases, ..., jobs = 1, writable = NULL) {
  examples <- unlist(unname(cases), recursive = FALSE)
  lib <- install_package("cases", examples, ...)
  oq <- record("cases", lib, jobs = jobs, writable = writable)
  expected <- stats::setNames(rep(names(cases), lengths(cases)), names(examples))
  testthat::expect_equal(by_unit(oq, "reason")[names(expected)], expected)
  invisible(oq)
}

library_state <- function(lib) {
  tools::md5sum(list.files(lib, recursive = TRUE, all.files = TRUE, full.names = TRUE))
}

# Compares a run of the fixtures with their expected.csv.
expect_fixture_verdicts <- function(folder, type, jobs) {
  expected <- utils::read.csv(testthat::test_path(folder, "expected.csv"), colClasses = "character")
  expected <- expected[expected$type == type, ]
  lib <- fixture_library(folder)
  before <- library_state(lib)
  withr::local_dir(withr::local_tempdir())
  seen <- record(setdiff(expected$package, "oqslow"), lib, types = type, jobs = jobs)$results
  if ("oqslow" %in% expected$package) {
    seen <- rbind(seen, record("oqslow", lib, types = type, timeout = 3, jobs = 1)$results)
  }

  key <- function(rows) paste(rows$package, rows$unit)
  testthat::expect_equal(sort(key(seen)), sort(key(expected)))
  seen <- seen[match(key(expected), key(seen)), ]
  is_right <- mapply(grepl, expected$status, seen$status) &
    (seen$status == "pass" | mapply(grepl, expected$message_regex, seen$message))
  testthat::expect_equal(paste(key(seen), seen$status, seen$message)[!is_right], character())
  testthat::expect_true(all(validUTF8(seen$message)))
  testthat::expect_identical(library_state(lib), before)
  testthat::expect_length(dir(all.files = TRUE, no.. = TRUE), 0L)
}

# Installs a package with these files under tests/, and runs them.
record_tests <- function(tests, ..., files = list(), not_cran = FALSE, jobs = 1,
                         writable = NULL) {
  names(tests) <- file.path("tests", names(tests))
  lib <- install_package("cases", files = c(tests, files), ...)
  record("cases", lib, types = "tests", not_cran = not_cran, jobs = jobs, writable = writable)
}

a_test <- function(...) c("test_that('a test', {", ..., "})")

bundle_of <- function(oq, ...) {
  path <- tempfile("bundle")
  suppressMessages(oq_bundle(oq, path, ...))
  path
}

hostile_text <- paste(
  "=cmd|' /C calc'!A0 </script><script>document.title = 'run'</script> ]]> {1 + 1}",
  "**bold** [link](x) $x$ `r 1` \\end{verbatim} \\(x\\) @cite \u2716"
)

# Runs are slow, so tests that only read a record share this one.
mixed_record <- local({
  oq <- NULL
  function() {
    if (is.null(oq)) {
      lib <- install_package(
        "mixed",
        examples = list(good = "fine()", bad = "boom()", none = "# none"),
        code = c(
          "fine <- function() 1",
          sprintf("boom <- function() stop(%s, '\\001', call. = FALSE)", deparse(hostile_text))
        )
      )
      install_package("sound", list(delimit = "#", falsey = "#", iterate = "twice(1)"), lib = lib)
      oq <<- record(c("mixed", "sound"), lib, max_topics = 3, dir = tempfile())
    }
    oq
  }
})

known_failure <- data.frame(
  package = "mixed", version = "1.0", type = "examples", unit = "bad",
  justification = "Not used, in \"any\" study; ge\u00e4ndert", by = "QA"
)

# Leaves a run as a crash would: in the middle of the line after its first row.
cut_short <- function(oq) {
  journal <- file.path(oq$session$dir, "journal.jsonl")
  lines <- readLines(journal)
  kept <- lines[seq_len(grep("\"entry\":\"row\"", lines)[[1L]])]
  cat(paste0(kept, "\n"), "{\"entry\":\"att", sep = "", file = journal)
  oq$session$dir
}

signed <- function(log) {
  log[c("justification", "by")] <- list("Reviewed", "QA")
  log
}

valpack <- function(...) {
  path <- paste(R.home("bin"), Sys.getenv("PATH"), sep = ":")
  processx::run(
    system.file("exec", "valpack", package = "valpack"), c(character(), ...),
    error_on_status = FALSE, stderr_to_stdout = TRUE, env = c("current", PATH = path, R_TESTS = "")
  )
}
