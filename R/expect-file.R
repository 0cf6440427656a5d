# Runs one file of expectations, for run_expectations() and for the worker alike.

# What a file can use without attaching anything.
vocabulary_names <- c(
  "E", "P", "R", "effect_like", "failstop", "ignore_differences", "sides_similar",
  "within_tolerance"
)

read_expectation_file <- function(file) {
  lines <- readLines(file, warn = FALSE, encoding = "UTF-8", skipNul = TRUE)
  if (!all(validUTF8(lines))) {
    line <- match(FALSE, validUTF8(lines))
    abort_in_base("read", "Line ", line, " of ", basename(file), " is not UTF-8. Save it as that.")
  }
  paste(lines, collapse = "\n")
}

# Calls `gather(result, line)` for each E() that is not inside another, and `after(statement)` for
# each statement. `progress$line` is where the statement that is running starts.
run_expectation_code <- function(code, name, gather, after = identity, progress = new.env()) {
  statements <- parse_with_lines(code, name)
  process <- Sys.getpid()
  unmet_in_fork <- tempfile()
  outer <- mget(c("is_nested", "gather"), expecting)
  on.exit(list2env(outer, expecting))
  expecting$is_nested <- FALSE
  expecting$gather <- function(result, call) {
    # A fork cannot hand its results back, but it must not keep a failure to itself.
    if (Sys.getpid() != process && !is_met(result)) writeLines(format(result), unmet_in_fork)
    place <- attr(call, "srcref")
    is_in_file <- identical(attr(place, "srcfile"), attr(statements, "srcfile"))
    gather(result, if (is_in_file) place[[1L]] else progress$line)
  }

  # The vocabulary comes before the search path, where a package may have an E() of its own.
  at_hand <- list2env(mget(vocabulary_names, environment(E)), parent = globalenv())
  file_env <- new.env(parent = at_hand)
  for (index in seq_along(statements)) {
    statement <- statements[[index]]
    progress$line <- attr(statements, "srcref")[[index]][[1L]]
    if (!attaches_realtest(statement)) eval(statement, file_env)
    after(statement)
  }
  if (file.exists(unmet_in_fork)) {
    details <- paste(readLines(unmet_in_fork), collapse = "\n")
    abort_in_base("unmet", "An expectation was unmet in a forked process.\n", details)
  }
}

parse_with_lines <- function(code, name) {
  old <- options(keep.parse.data = FALSE)
  on.exit(options(old))
  source <- srcfilecopy(name, code)
  tryCatch(
    parse(text = code, srcfile = source, keep.source = TRUE, encoding = "UTF-8"),
    error = function(error) abort_in_base("syntax", conditionMessage(error))
  )
}

# Its words are at hand already, and it need not be installed.
attaches_realtest <- function(statement) {
  is.call(statement) && length(statement) > 1L && is.symbol(statement[[1L]]) &&
    as.character(statement[[1L]]) %in% c("library", "require") &&
    identical(as.character(statement[[2L]]), "realtest")
}
