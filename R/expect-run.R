# Runs a folder of expectations in this process, and sums up the results.

#' Run a folder of expectations
#'
#' Runs files of [E()] calls in this R session, and gathers every result without stopping at an
#' unmet one. For evidence, give the files to [oq_record()] instead.
#'
#' Files must be UTF-8. They run in the order of their names, each in a new environment and with its
#' own folder as the working directory. The `realtest_` options are put back after each. An error
#' outside any `E()` ends its file, and is gathered as an unmet result.
#'
#' @param path A folder.
#' @param pattern A regular expression for the names of the files.
#' @param recursive Whether to look in the folders inside `path` too.
#' @param object What `run_expectations()` returned.
#' @param ... Not used.
#' @return A list of class `realtest_results`, of the results of [E()], each with `.file` and
#'   `.line`. `summary()` gives a data frame with `call`, `match` (the label), `.file` and `.line`,
#'   which prints as the counts by label and the rows that are unmet or unchecked.
#' @export
#' @examples
#' folder <- tempfile()
#' dir.create(folder)
#' code <- c("E(sqrt(4), 2)", "E(sqrt(2)^2, 2)", "E(mean(numeric()), current = NaN)")
#' writeLines(code, file.path(folder, "base.R"))
#' results <- run_expectations(folder)
#' summary(results)
#' results[[2]]
run_expectations <- function(path = ".", pattern = "[.][Rr]$", recursive = FALSE) {
  is_string <- function(x) is.character(x) && length(x) == 1L && !is.na(x)
  if (!is_string(path) || !dir.exists(path)) {
    abort_in_base("argument", "`path` must be a folder, and ", as_code(path, 200L), " is none.")
  }
  if (!is_string(pattern) || !is_regular_expression(pattern)) {
    abort_in_base("argument", "`pattern` must be one valid regular expression.")
  }
  if (!isTRUE(recursive) && !isFALSE(recursive)) {
    abort_in_base("argument", "`recursive` must be TRUE or FALSE.")
  }
  files <- list.files(path, pattern, full.names = TRUE, recursive = recursive)
  files <- files[!dir.exists(files)]
  files <- files[order(as_valid_utf8(files), method = "radix")]
  if (!length(files)) {
    abort_in_base(
      "argument", "No file in ", path, " matches ", as_code(pattern), ".",
      if (!recursive) " To look in the folders inside it, use `recursive = TRUE`."
    )
  }
  structure(do.call(c, lapply(files, gather_file)), class = "realtest_results")
}

gather_file <- function(file) {
  results <- list()
  gather <- function(result, line) {
    result[c(".file", ".line")] <- list(file, line)
    results[[length(results) + 1L]] <<- result
  }
  names <- paste0("realtest_", c("value_comparer", "sides_comparer", "postprocessor"))
  settings <- sapply(names, getOption, simplify = FALSE)
  back <- setwd(dirname(file))
  on.exit({
    options(settings)
    setwd(back)
  })
  progress <- list2env(list(line = NA_integer_))
  name <- basename(file)
  tryCatch(
    run_expectation_code(read_expectation_file(name), name, gather, progress = progress),
    error = function(error) {
      object <- observe(stop(error), call("source", name))
      about <- list(.description = "The file runs to its end.")
      gather(new_result(object, list(P()), about), progress$line)
    }
  )
  results
}

#' @rdname run_expectations
#' @export
summary.realtest_results <- function(object, ...) {
  rows <- data.frame(
    call = vapply(object, code_of, ""), match = vapply(object, label_of, ""),
    .file = vapply(object, `[[`, "", ".file"), .line = vapply(object, `[[`, 0L, ".line")
  )
  structure(rows, class = c("realtest_results_summary", class(rows)))
}

#' @export
print.realtest_results_summary <- function(x, ...) {
  counts <- if (nrow(x)) format_label_counts(count_labels(x$match)) else "none ran"
  writeLines(paste("Expectations by label:", counts))
  open <- x[x$match %in% c("fail", "skip"), ]
  if (nrow(open)) print(open, ..., right = FALSE)
  invisible(x)
}

# Some rows or columns are not the summary of a run, and print as the data frame that they are.
#' @export
`[.realtest_results_summary` <- function(x, ...) {
  class(x) <- "data.frame"
  x[...]
}

#' @export
print.realtest_results <- function(x, ...) {
  print(summary(x), ...)
  invisible(x)
}
