# The text of replay.R, customize.R and compare.R.

call_scripts <- function(manifest) {
  shared <- c(
    section("Tools: plain R that runs the call and compares results"),
    folder_check,
    pasted_tools(c("call-run.R", "call-package.R", "call-differences.R", "call-verify.R")),
    section("Inputs"),
    "replay_inputs <- list()",
    input_lines(manifest$inputs),
    section("The call"),
    sprintf("replay_call <- quote(%s)", manifest$links$call)
  )
  run <- "replay_outcome <- replay$run_call(replay_call, replay_inputs, replay_code)"
  list(
    replay.R = c(
      as_comment(call_header(manifest)),
      section("Extracted functions"),
      # One statement each, because Rscript parses a statement anew for each of its lines.
      "replay_code <- new.env()", definitions(manifest$functions, "replay_code$"),
      shared, run, "replay_result <- replay_outcome$value",
      section("Verification"),
      "replay$verify(replay_outcome, replay_call, replay_inputs, replay_code)"
    ),
    customize.R = c(
      "# A copy of the extracted functions. Edit them, and run compare.R to see what changes.",
      definitions(manifest$functions)
    ),
    compare.R = c(
      "# Runs the call with the functions in customize.R, and shows how the result differs from",
      "# the original one.",
      shared,
      "replay_code <- new.env()",
      "sys.source(\"customize.R\", replay_code, keep.source = interactive())",
      run, "replay_result <- replay_outcome$value",
      section("Comparison"),
      "replay$compare(replay_outcome)"
    )
  )
}

definitions <- function(functions, prefix = "") {
  define <- function(name, origin, title, code) {
    c(
      "",
      as_comment(c(paste("From", origin), if (is.na(title)) "(no help page)" else title)),
      if (is.na(code)) {
        as_comment(paste(name, "cannot be written as text, so it is loaded from data/."))
      } else {
        paste0(prefix, as_name(name), " <- ", code)
      }
    )
  }
  unlist(.mapply(define, functions[c("name", "origin", "title", "code")], NULL))
}

input_lines <- function(inputs) {
  names <- split(inputs$name, factor(inputs$file, unique(inputs$file)))
  # With `[[`, an input that is NULL would be dropped.
  form <- ifelse(
    lengths(names) > 1L,
    "replay_inputs[%s] <- readRDS(\"%s\")", "replay_inputs[%s] <- list(readRDS(\"%s\"))"
  )
  sprintf(as.character(form), vapply(names, code_text, ""), names(names))
}

call_header <- function(manifest) {
  source <- manifest$provenance
  state <- manifest$state
  versions <- manifest$packages
  versions[is.na(versions)] <- "(not installed)"
  c(
    "Replay of", paste0("  ", strsplit(manifest$call, "\n", fixed = TRUE)[[1L]]),
    "",
    "Run it from this folder with source(\"replay.R\"). It does not need valpack.",
    "",
    if (is.null(source$package)) {
      "Package: none; the function was defined in the calling session"
    } else {
      c(
        paste("Package:", source$package, source$version),
        field("Repository", source$repository), field("Licence", source$licence)
      )
    },
    paste("R:", source$r_version, "on", source$platform),
    paste("Written:", source$created, "by valpack", source$valpack_version),
    "",
    describe_dispatch(manifest$dispatch),
    if (!is.null(manifest$error)) field("The call raised an error", manifest$error),
    describe_status(manifest),
    field("Exports of other packages", some_of(manifest$exports, Inf)),
    field("Other packages", some_of(paste(names(versions), versions), Inf)),
    field("Stored objects of the package", some_of(manifest$objects, Inf)),
    "",
    field("Restored", toString(state$restored)),
    "Reported only:", sprintf("  %s: %s", names(state$reported), state$reported),
    field("Could not be captured", some_of(state$uncaptured, Inf)),
    "Never captured: environment variables, open plots, hooks, and anything outside R",
    "",
    describe_risks(manifest$risks)
  )
}

describe_dispatch <- function(dispatch) {
  c(
    switch(dispatch$kind,
      S3 = , S4 = sprintf("Dispatch: %s, from %s to %s", dispatch$kind, dispatch$generic,
                          toString(dispatch$target)),
      unresolved = "Dispatch: unresolved, so the generic was analysed"
    ),
    sprintf(
      "The dispatch argument %s was evaluated once, and the replay loads its value.",
      dispatch$evaluated
    )
  )
}

describe_status <- function(manifest) {
  package <- manifest$provenance$package
  c(
    paste("Replay status:", manifest$status),
    sprintf("  %s", manifest$reasons),
    if (manifest$status == "partial") {
      sprintf("  The replay uses the installed %s for the rest.", package)
    }
  )
}
