# What a result depends on besides the code and the inputs.

# The first two change models. The others change how numbers and text are formatted or compared.
restored_options <- c(
  "contrasts", "na.action", "digits", "scipen", "OutDec", "width", "useFancyQuotes", "ts.eps",
  "digits.secs", "matprod", "warn"
)

hidden_state <- function() {
  list(options = options(), seed = globalenv()$.Random.seed, rng_kind = RNGkind())
}

# Runs the call. Returns its value, the S3 methods that it used, and the state before it.
run_target <- function(target) {
  if (!is.null(target$error)) {
    return(list(value = as_outcome(target$error), used = list(), state = target$state))
  }
  state <- hidden_state()
  value <- NULL
  used <- watch_dispatch(value <- tryCatch(eval(target$call, target$env), error = as_outcome))
  list(value = value, used = used, state = state)
}

as_outcome <- function(error) {
  structure(
    list(message = cli::ansi_strip(conditionMessage(error)), class = class(error)),
    class = "insider_error"
  )
}

# Without a seed, the first draw would take one from the clock, unseen.
local_seed <- function(frame = parent.frame()) {
  if (!is.null(globalenv()$.Random.seed)) return()
  set.seed(NULL)
  seed <- globalenv()$.Random.seed
  drop_if_unused <- function() {
    if (identical(globalenv()$.Random.seed, seed)) rm(".Random.seed", envir = globalenv())
  }
  do.call(on.exit, list(as.call(list(drop_if_unused)), add = TRUE), envir = frame)
}

# The contents of hidden_state.rds.
state_to_store <- function(state, found) {
  # Code that puts the seed back leaves no trace of its draws.
  is_random <- !identical(state$seed, globalenv()$.Random.seed) ||
    any(rlang::env_has(found$called, c(".Random.seed", "with_preserve_seed"))) ||
    !is.null(found$strings$.Random.seed)
  if (is_random && state$rng_kind[[2L]] == "Box-Muller") {
    add_to(found$uncaptured, "the spare number that the Box-Muller generator keeps")
  }
  names <- union(restored_options, options_read(state$options, found))
  list(
    options = lapply(rlang::set_names(names), function(name) state$options[[name]]),
    rng_kind = if (is_random) state$rng_kind,
    seed = if (is_random) state$seed,
    reported = c(locale = Sys.getlocale(), "time zone" = time_zone())
  )
}

# The options that the code names, unless they could be secrets or cannot travel.
options_read <- function(options, found) {
  if (!any(rlang::env_has(found$called, c("getOption", "options", "peek_option")))) return(NULL)
  is_own <- startsWith(names(options), paste0(found$package, ".")) & !found$is_part_of_r
  names <- names(options)[rlang::env_has(found$strings, names(options)) | is_own]
  of_session <- c(
    "echo", "error", "device", "repos", "pager", "editor", "browser", "prompt", "continue",
    "keep.source", "verbose", "defaultPackages", "encoding", "warning.expression"
  )
  names <- setdiff(names, c(restored_options, of_session))
  is_safe <- vapply(names, FUN.VALUE = NA, function(name) {
    value <- options[[name]]
    if (is.list(value)) value <- unlist(value)
    may_be_secret <- is.character(value) && (
      grepl("token|key|secret|pass|pwd|auth|cred", name, ignore.case = TRUE) ||
        any(grepl("://", value, fixed = TRUE, useBytes = TRUE))
    )
    (is.null(value) || is.atomic(value)) && !may_be_secret
  })
  add_to(found$uncaptured, sprintf("the option %s", names[!is_safe]))
  names[is_safe]
}

outside_state <- list(
  "the clock" = c("Sys.time", "Sys.Date", "date", "proc.time", "now", "today"),
  "this process" = c("Sys.getenv", "Sys.getpid", "Sys.info", "tempfile", "tempdir", "getwd"),
  "files" = c(
    "readRDS", "readLines", "read.csv", "read.table", "read.delim", "load", "list.files",
    "file.exists", "file.info", "source", "fread", "read_csv", "system.file"
  )
)

# The replay evaluates the user's code again, and would get other answers from these.
note_outside_state <- function(found, uses, where) {
  for (what in names(outside_state)) {
    readers <- intersect(functions_named(uses), outside_state[[what]])
    add_to(found$gaps, sprintf("%s reads %s with %s(), which is not saved.", where, what, readers))
  }
  note_files(found, uses$strings)
}

note_files <- function(found, strings) {
  strings <- strings[!is.na(strings) & validEnc(strings) & nchar(strings, "bytes") < 1000L]
  files <- strings[grepl("[./]", strings) & utils::file_test("-f", strings)]
  add_to(found$uncaptured, sprintf("the file %s", files))
}
