# Lists and runs the user's files of expectations. E() and its kin are the package's own
# R/expect-*.R, which the installation compiles into `packed_vocabulary`.

vocabulary <- function() {
  if (is.null(the$vocabulary)) the$vocabulary <- unserialize(get("packed_vocabulary"))
  the$vocabulary
}

list_expectations <- function(batch) {
  stage <- stage_folder(batch)
  folder <- batch$expectations_folder
  if (!is.null(folder)) copy_into(stage, folder)
  units <- lapply(r_files(stage, "[.][rR]$"), expectations_unit, stage)
  if (!length(units)) {
    note <- if (batch$type == "reference") {
      "valpack has no known answers for this package."
    } else {
      sprintf("There is no .R file in %s.", file.path(batch$expectations, batch$package))
    }
    units <- list(empty_unit("(none)", note, "no_suite"))
  }
  list(units = units, origin = if (!is.null(folder)) batch$type)
}

expectations_unit <- function(name, stage) {
  code <- tryCatch(
    vocabulary()$read_expectation_file(file.path(stage, name)),
    valpack_error = identity
  )
  if (!is.character(code)) return(empty_unit(name, conditionMessage(code), "broken"))
  unit <- script_unit(name, code)
  if (is.null(unit)) empty_unit(name, "The file holds no code.") else unit
}

prepare_for_expectations <- function(batch) {
  enter_copy_of_stage(batch, batch$type)
  words <- vocabulary()
  # For helpers that a file reads with source(), and so outside its own environment.
  list2env(mget(words$vocabulary_names, words), .AutoloadEnv)
  for (class in c("realtest_descriptor", "realtest_result")) {
    for (generic in c("format", "print")) {
      .S3method(generic, class, words[[paste(generic, class, sep = ".")]])
    }
  }
  # A file that calls valpack::E() gets another copy, which has to report to the same place.
  setHook(packageEvent("valpack", "onLoad"), function(...) {
    own_work(replace_binding("expecting", asNamespace("valpack"), words$expecting))
  })
}

start_expectations <- function(unit) {
  setwd(the$work)
  code <- unit$private$code[[1L]]
  writeLines(paste(">", strsplit(unmarked(code), "\n", fixed = TRUE)[[1L]]), useBytes = TRUE)
  assign(".valpack_expectations", envir = .AutoloadEnv, function() {
    gather <- function(result, line) own_work(add_result(result, line))
    invisible(vocabulary()$run_expectation_code(code, unit$name, gather, after_expression))
  })
  write_lines(c(".valpack_expectations()", next_call), "script.R")
  begin_unit(unit)
  start_cases()
}

add_result <- function(result, line) {
  words <- vocabulary()
  case <- new_case(words$code_of(result), line)
  credit(case, end_part())
  case$code <- result$object$expr
  case$digits <- agreeing_digits(result)
  case$label <- words$label_of(result)
  case$description <- words$description_of(result)
  case$expected <- paste(words$format_expected(result), collapse = "\n")
  case$observed <- words$format_outcome(result$object)
  if (words$is_met(result)) add_met(case, result) else add_unmet(case, result)
}

# With the first prototype, if that has plain numbers and a tolerance. For 0, decimal places count.
agreeing_digits <- function(result) {
  prototype <- unclass(result$prototypes[[1L]])
  pair <- lapply(list(prototype$value, result$object$value), unclass)
  is_plain <- all(vapply(pair, is.numeric, NA)) && length(pair[[1L]]) == length(pair[[2L]])
  has_tolerance <- !is.null(prototype$value_comparer) &&
    !vocabulary()$accepts_anything(prototype$value_comparer)
  if (!is_plain || !has_tolerance) return(NULL)
  pair <- lapply(pair, as.double)
  errors <- abs(pair[[2L]] - pair[[1L]]) / ifelse(pair[[1L]] == 0, 1, abs(pair[[1L]]))
  errors[mapply(identical, pair[[1L]], pair[[2L]]) %in% TRUE] <- 0
  if (length(errors)) if (anyNA(errors)) 0 else max(0, min(15, floor(-log10(max(errors)))))
}

add_met <- function(case, result) {
  if (vocabulary()$is_unchecked(result)) return(add_problem(case, "unchecked", result$unchecked))
  comparers <- result$prototypes[[result$matches[[1L]]]][c("value_comparer", "sides_comparer")]
  is_ignored <- vapply(comparers, vocabulary()$accepts_anything, NA)
  if (all(is_ignored)) {
    return(add_problem(case, "unchecked", "Both the value and the effects were ignored."))
  }
  case$passed <- 1L
  for (stream in if (!is_ignored[[2L]]) result$object$unwatched) {
    note <- sprintf("The code removed the sink on %s, so later output there went unseen.", stream)
    add_problem(case, "unchecked", note)
  }
}

# An error may come from an absent package or from the network, which the engine tells apart.
add_unmet <- function(case, result) {
  text <- paste(vocabulary()$format_differences(result), collapse = "\n")
  error <- result$object$conditions$error[[1L]]
  if (is.null(error)) return(add_problem(case, "failure", text))
  add_problem(case, "error", text, packages_in_condition(error))
}
