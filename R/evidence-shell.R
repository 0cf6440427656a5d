# Carries out the commands of exec/valpack. The engine parses them.

exit_codes <- c(qualified = 0L, failures = 1L, incomplete = 2L, usage = 3L, trouble = 4L)

# Returns the exit status.
shell_main <- function(words) {
  mistakes <- c(
    "argument", "not_installed", "accepted", "source", "occupied", "read", "merge", "plan"
  )
  complain <- function(error) {
    message("Error: ", conditionMessage(error))
    if (inherits(error, "valpack_error_verify")) return("failures")
    if (class(error)[[1L]] %in% error_class(mistakes)) "usage" else "trouble"
  }
  outcome <- tryCatch(
    run_command(engine(rs_parse_command_line, as.list(words))),
    error = complain, interrupt = function(interrupt) "incomplete"
  )
  exit_codes[[outcome]]
}

run_command <- function(given) {
  if (is.null(given$command)) {
    cat(given$text, file = if (given$is_mistake) stderr() else stdout())
    return(if (given$is_mistake) "usage" else "qualified")
  }
  given <- Filter(length, given)
  switch(given$command,
    record = qualify_from_shell(oq_record, given),
    resume = qualify_from_shell(oq_resume, given),
    merge = qualify_from_shell(oq_merge, given),
    plan = plan_from_shell(given),
    installation = installation_from_shell(given),
    starter = done(oq_starter(given$record, given$folder)),
    sign = done(call_with(oq_sign, given)),
    document = done(call_with(oq_document, given)),
    deviations = deviations_from_shell(given),
    compare = compare_from_shell(given),
    verify = done(oq_verify(given$bundle, given$digest, given$signers))
  )
}

# For a command that either works or raises an error.
done <- function(work) {
  force(work)
  "qualified"
}

call_with <- function(fun, given) do.call(fun, given[intersect(names(given), names(formals(fun)))])

plan_from_shell <- function(given) {
  uses <- call_with(oq_plan, given)
  if (all(uses$planned | is.na(uses$package))) "qualified" else "incomplete"
}

installation_from_shell <- function(given) {
  checks <- call_with(oq_installation, given)
  writeLines(describe_installation(checks, most = Inf))
  attr(checks, "outcome")
}

qualify_from_shell <- function(run, given) {
  # These are checked now, and not after a run of two hours.
  accepted <- read_accepted(given$accepted)
  if (!is.null(given$bundle)) check_bundle_path(given$bundle)

  if (!is.null(given$env)) given$env <- variables_from_words(given$env)
  if (isTRUE(given$all)) {
    libraries <- check_libraries(if (is.null(given$lib.loc)) .libPaths() else given$lib.loc)
    given$packages <- setdiff(basename(installed_paths(libraries)), "translations")
  }
  oq <- call_with(run, given)
  conclusion <- conclude(oq, accepted)
  run <- shQuote(oq$session$dir)
  next_step <- c(
    "To accept what you can justify, draft a log, fill it in, and conclude again:",
    sprintf("  valpack deviations %s deviations.xlsx", run),
    sprintf("  valpack resume %s --accepted deviations.xlsx", run)
  )
  writeLines(c(describe_record(oq, conclusion), ""))
  writeLines(describe_conclusion(conclusion, next_step, in_shell_terms))
  writeLines(paste("The run is in", oq$session$dir))
  if (!is.null(given$bundle)) writeLines(suppressMessages(
    sprintf("Digest of %s/SHA256SUMS: %s", given$bundle, oq_bundle(oq, given$bundle, accepted))
  ))
  conclusion$outcome
}

# Remedies name R's arguments.
in_shell_terms <- function(text) {
  text <- sub("`oq_resume()`", "`valpack resume`", text, fixed = TRUE)
  text <- sub("`oq_starter[^`]*`", "`valpack starter`", text)
  text <- sub("`oq_log()`", "the run's logs", text, fixed = TRUE)
  text <- gsub("`([a-z]+)_([a-z]+)( = TRUE)?`", "`--\\1-\\2`", text)
  gsub("`([a-z]+)( = TRUE)?`", "`--\\1`", text)
}

deviations_from_shell <- function(given) {
  log <- oq_deviations(given$record, given$path, given$accepted)
  open <- log[is_open(log), ]
  if (is.null(given$path) && nrow(open)) {
    remedies <- paste(" ", in_shell_terms(printable(open$remedy)))
    writeLines(rbind(printable(name_places(open)), vapply(open$problem, excerpt, ""), remedies))
  }
  "qualified"
}

compare_from_shell <- function(given) {
  comparison <- call_with(oq_compare, given)
  print(comparison, n = Inf)
  attr(comparison, "outcome")
}
