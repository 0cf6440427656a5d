test_that("no process outlives a timeout", {
  skip_on_os("mac")
  pid_file <- shared_file()
  lib <- lingering_library(pid_file)
  oq <- record("lingers", lib, timeout = 3, jobs = 1, writable = dirname(pid_file))
  expect_equal(oq$details$reason, c("completed", "timeout"))
  expect_equal(is_running(pids_in(pid_file)), rep(FALSE, 3))
})

test_that("no process outlives Ctrl-C or SIGKILL, and the finished units are kept", {
  skip_on_os("mac")
  pid_file <- shared_file()
  lib <- lingering_library(pid_file)
  for (signal in c(tools::SIGINT, tools::SIGKILL)) {
    unlink(pid_file)
    dir <- tempfile()
    caller <- start_caller(bquote(
      oq_record("lingers", .(lib), jobs = 1, writable = .(dirname(pid_file)), dir = .(dir))
    ))
    pids <- pids_in(pid_file)
    expect_equal(is_running(pids), rep(TRUE, 3))
    caller$signal(signal)
    output <- output_of(caller)
    expect_true(eventually(function() !any(is_running(pids))))

    is_interrupt <- signal == tools::SIGINT
    expect_equal(grepl(basename(dir), output), is_interrupt)
    expect_equal(
      read_record(dir)$details$reason,
      c("completed", if (is_interrupt) "interrupted" else "not_reached")
    )
  }
})

test_that("a child uses the copy in lib.loc, and passes that library on", {
  check <- c(
    "stopifnot(packageVersion('whisker') == '99.0')",
    "code <- shQuote('cat(format(packageVersion(\"whisker\")))')",
    "stopifnot(system2(file.path(R.home('bin'), 'Rscript'), c('-e', code), TRUE) == '99.0')"
  )
  lib <- install_package("whisker", with_use(list(a = check)), fields = list(Version = "99.0"))
  odd <- file.path(withr::local_tempdir(), "a [b] 'c' \u00e9")
  file.rename(lib, odd)
  oq <- record("whisker", odd)
  expect_equal(oq$details$reason, "completed")
  expect_equal(oq$details$version, "99.0")
  expect_equal(oq$details$path, file.path(normalizePath(odd), "whisker"))
})

test_that("a child is not affected by the caller's profile, options, locale or R_TESTS", {
  profile <- withr::local_tempfile(lines = "options(from_profile = TRUE)")
  lib <- install_package("plain", list(a = c(
    "twice(1)",
    "stopifnot(is.null(getOption('from_profile')), getOption('digits') == 7)",
    "stopifnot(Sys.getenv('NOT_CRAN') == '', 'package:stats' \\%in\\% search())",
    "stopifnot(nchar('\u00e9') == 1, length(readLines('stdin')) == 0)",
    "stopifnot(ps::ps_environ()[['LANGUAGE']] == 'en')"
  )))
  withr::local_options(digits = 3)
  withr::local_locale(c(LC_CTYPE = "C"))
  withr::local_envvar(
    R_PROFILE_USER = profile, R_PROFILE = profile, R_TESTS = "absent.R", NOT_CRAN = "true",
    R_DEFAULT_PACKAGES = "NULL", LC_ALL = "C"
  )
  expect_equal(record("plain", lib)$results$message, "Ran to its end.")
})

test_that("a full disk is a clear error, and the journal stays readable", {
  skip_without_namespaces()
  topics <- stats::setNames(rep(list("cat(strrep('x', twice(5e4)))"), 6), letters[1:6])
  lib <- install_package("wordy", topics)
  disk <- withr::local_tempdir()
  caller <- start_caller(prefix = in_own_mounts, bquote({
    system2("mount", c("-t tmpfs -o size=350k none", .(disk)))
    error <- tryCatch(oq_record("wordy", .(lib), jobs = 1, dir = .(disk)), error = identity)
    cat(class(error)[[1]], conditionMessage(error), valpack:::read_record(.(disk))$results$status)
  }))
  expect_match(output_of(caller), "valpack_error_disk_full.*No space left.*pass pass harness")
})
