# From here to the outcome, the code runs in the child process. `seen` is what it reports.
seen <- new.env()

prepare <- function(plan) {
  unit <- plan$units[nrow(plan$units), ]
  save <- function() saveRDS(as.list(seen), plan$seen)
  pid <- Sys.getpid()
  reg.finalizer(seen, onexit = TRUE, function(seen) {
    seen$exited <- TRUE
    # An overflow of the stack reaches no handler, and leaves only this text.
    if (is.null(seen$error) && !identical(geterrmessage(), seen$earlier_text)) {
      seen$unhandled <- sub("^Error[^:]*:", "", geterrmessage())
    }
    seen$handler_left_on <- !is.null(getOption("error"))
    if (Sys.getpid() == pid) save()
  })
  seen$earlier_text <- geterrmessage()
  assign(".replay_begin", envir = .AutoloadEnv, function() {
    globalCallingHandlers(error = note_error)
    addTaskCallback(after_expression)
    set_scene(plan, unit)
    seen$began <- TRUE
    save()
    options(echo = TRUE)
  })
  assign(".replay_end", envir = .AutoloadEnv, function() invisible(seen$ended <- TRUE))
}

note_error <- function(error) {
  seen$error <- conditionMessage(error)
  # With this option set, R goes on after an error.
  if (!is.null(getOption("error")) && is.null(seen$survived)) seen$survived <- seen$error
}

after_expression <- function(expression, value, succeeded, is_visible) {
  seen$error <- NULL
  seen$earlier_text <- geterrmessage()
  if (is_visible && inherits(value, "tinytest")) note_tinytest(list(value))
  TRUE
}

# The conditions that R CMD check gives each type of code.
set_scene <- function(plan, unit) {
  if (plan$type == "examples") {
    grDevices::pdf(paste0(plan$package, "-Ex.pdf"), encoding = "ISOLatin1")
  } else if (plan$type == "tests") {
    sys.source(file.path(R.home("share"), "R", "tests-startup.R"), new.env())
    watch_frameworks(plan, unit)
  } else if (plan$type == "vignettes") {
    options(knitr.graphics.error = FALSE)
    on_load("knitr", function() knitr::opts_knit$set(output.dir = plan$work))
  } else {
    assign("run_expectation_file", run_expectation_file, .AutoloadEnv)
  }
  if (unit$attach) library(plan$package, character.only = TRUE)
  if (plan$type == "examples") run_earlier_topics(plan)
}

run_earlier_topics <- function(plan) {
  start <- list(
    search = search(), contrasts = getOption("contrasts"), par = graphics::par(no.readonly = TRUE)
  )
  for (script in utils::head(plan$units$script, -1L)) {
    start_topic(plan, start)
    try(source(script, print.eval = TRUE, encoding = "UTF-8"))
  }
  start_topic(plan, start)
}

start_topic <- function(plan, start) {
  for (diversion in seq_len(sink.number())) sink()
  sink(type = "message")
  rm(list = names(globalenv()), envir = globalenv())
  for (entry in search()[!search() %in% start$search]) {
    try(detach(entry, character.only = TRUE, force = TRUE))
  }
  options(warn = 1, contrasts = start$contrasts, error = NULL)
  RNGkind("default", "default", "default")
  set.seed(plan$seed)
  dir.create(plan$work, showWarnings = FALSE, recursive = TRUE)
  setwd(plan$work)
  tempdir(check = TRUE)
  if (grDevices::dev.cur() > 1L) try(graphics::par(start$par), silent = TRUE)
  delayedAssign("T", stop("T used instead of TRUE", call. = FALSE), assign.env = .AutoloadEnv)
  delayedAssign("F", stop("F used instead of FALSE", call. = FALSE), assign.env = .AutoloadEnv)
}

run_expectation_file <- function(file) {
  words <- readRDS("../vocabulary.rds")
  list2env(mget(words$vocabulary_names, words), .AutoloadEnv)
  for (method in grep("^(format|print)[.]realtest_", names(words), value = TRUE)) {
    .S3method(sub("[.].*", "", method), sub("^[^.]*[.]", "", method), words[[method]])
  }
  # For a file that calls valpack::E().
  on_load("valpack", function() {
    unlockBinding("expecting", asNamespace("valpack"))
    assign("expecting", words$expecting, asNamespace("valpack"))
  })
  gather <- function(result, line) {
    if (words$is_met(result)) return(note_check())
    note_check(words$format_differences(result))
    writeLines(c(sprintf("Line %d:", line), format(result)))
  }
  invisible(words$run_expectation_code(words$read_expectation_file(file), file, gather))
}

on_load <- function(package, action) {
  setHook(packageEvent(package, "onLoad"), function(...) action())
}

# Puts `replacement(original, ...)` in the place of a framework's function, except inside a test.
intercept <- function(package, name, replacement) {
  on_load(package, function() {
    original <- get(name, asNamespace(package))
    is_inside <- FALSE
    unlockBinding(name, asNamespace(package))
    assign(name, envir = asNamespace(package), function(...) {
      if (is_inside) return(original(...))
      is_inside <<- TRUE
      on.exit(is_inside <<- FALSE)
      replacement(original, ...)
    })
  })
}

# A framework records failures that raise no error. A driver is also made to run only the unit's
# file and those before it, and to take them from the working folder.
watch_frameworks <- function(plan, unit) {
  is_driven <- !is.na(unit$file)
  folder <- normalizePath(file.path(plan$work, if (is_driven) unit$folder else "."))
  is_units_suite <- function(dir) basename(normalizePath(dir)) == basename(folder)

  intercept("testthat", "test_files", function(original, test_dir, test_paths, reporter,
                                               parallel, stop_on_failure = FALSE, ...,
                                               load_package = "none") {
    if (is_driven) {
      test_paths <- intersect(plan$units$file, if (is_units_suite(test_dir)) test_paths)
      if (!length(test_paths)) return(invisible(structure(list(), class = "testthat_results")))
      test_dir <- folder
    }
    original(
      test_dir = test_dir, test_paths = test_paths, reporter = testthat_reporter(unit$file),
      stop_on_failure = stop_on_failure && !is_driven,
      load_package = sub("source", "installed", load_package[[1L]]), ...
    )
  })
  if (is_driven) {
    intercept("testthat", "test_package", function(original, ...) testthat::test_check(...))
    intercept("tinytest", "run_test_dir", function(original, dir = "inst/tinytest", pattern,
                                                   at_home = TRUE, ..., cluster, lc_collate) {
      at_home <- at_home || Sys.getenv("NOT_CRAN") == "true"
      run <- function(file) tinytest::run_test_file(file.path(folder, file), at_home = at_home, ...)
      files <- if (is_units_suite(dir)) plan$units$file
      for (file in utils::head(files, -1L)) try(run(file))
      seen$failures <- seen$checks <- NULL
      if (length(files)) print(run(unit$file))
      structure(list(), class = "tinytests", duration = 0)
    })
  } else {
    on_load("testthat", function() testthat::set_reporter(testthat_reporter(NA)))
  }
  intercept("tinytest", "run_test_file", function(original, ...) note_tinytest(original(...)))
  intercept("RUnit", "runTestSuite", function(original, ...) note_runit(original(...)))
}

note_check <- function(failure = NULL) {
  seen$checks <- sum(seen$checks, 1L)
  seen$failures <- c(seen$failures, if (length(failure)) paste(failure, collapse = "\n"))
}

# With a `file`, only the results of that one count.
testthat_reporter <- function(file) {
  counts <- is.na(file)
  R6::R6Class(inherit = testthat::Reporter, public = list(
    start_file = function(filename) counts <<- is.na(file) || basename(filename) == file,
    add_result = function(context, test, result) {
      if (counts && inherits(result, "expectation_success")) note_check()
      if (counts && inherits(result, c("expectation_failure", "expectation_error"))) {
        note_check(conditionMessage(result))
        writeLines(c(paste("Failed:", toString(test)), format(result)))
      }
    }
  ))$new()
}

note_tinytest <- function(results) {
  for (result in Filter(Negate(is.na), unclass(results))) {
    note_check(if (isFALSE(result)) as.character(attr(result, "diff")))
  }
  results
}

note_runit <- function(results) {
  for (suite in results) {
    for (test in unlist(suite$sourceFileResults, recursive = FALSE)) {
      if (test$kind == "success") note_check()
      if (test$kind %in% c("failure", "error")) note_check(test$msg)
    }
  }
  results
}
