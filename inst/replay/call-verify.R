# Prints each check that was made, and each that was not. A mismatch is an error.
verify <- function(outcome, call, inputs, code) {
  manifest <- read_manifest()
  package <- manifest$provenance$package
  what <- if (is_error(outcome$stored)) "error" else "result"
  checks <- list(
    "the files in data/ are as they were written" = changed_files(manifest),
    "the extracted functions and the call are as they were written" =
      changed_code(manifest, call, code)
  )
  checks[[sprintf("the replay's %s matches the stored one", what)]] <- outcome$differences
  is_live <- is_installed(package)
  if (is_live) {
    version <- getNamespaceVersion(package)
    live <- sprintf("a live call of %s %s gives that %s too", package, version, what)
    checks[[live]] <- run_call(call, inputs, NULL)$differences
  }
  failed <- lengths(checks) > 0L
  writeLines(c(
    paste(ifelse(failed, "FAILED:", "Checked:"), names(checks)),
    if (is.null(package)) "Not checked: a live call, because the function is in no package",
    if (!is_live) sprintf("Not checked: a live call, because %s is not installed", package),
    sprintf("Not checked: %s", grep("result$", manifest$state$uncaptured, value = TRUE)),
    if (manifest$status == "partial" && outcome$used_installed) {
      sprintf("This replay is partial, and used the installed %s for the rest.", package)
    }
  ))
  if (any(failed)) {
    problems <- c(first_of(unique(unlist(checks))), manifest$reasons, changed_setting(manifest))
    stop(paste(c("The verification failed.", problems), collapse = "\n  "), call. = FALSE)
  }
  writeLines("Replay verified.")
  invisible(names(checks))
}

first_of <- function(lines, most = 10L) {
  rest <- length(lines) - most
  c(utils::head(lines, most), if (rest > 0L) sprintf("and %d more", rest))
}

changed_files <- function(manifest) {
  files <- names(manifest$checksums)
  is_same <- tools::md5sum(files) == manifest$checksums
  sprintf("%s has changed", files[!is_same %in% TRUE])
}

changed_code <- function(manifest, call, code) {
  functions <- manifest$functions[!is.na(manifest$functions$code), ]
  is_same <- function(text, now) identical(code_of(text), code_of(now))
  as_written <- function(text) parse(text = text, keep.source = FALSE)[[1L]]
  is_kept <- vapply(seq_len(nrow(functions)), FUN.VALUE = NA, function(row) {
    is_same(eval(as_written(functions$code[[row]])), code[[functions$name[[row]]]])
  })
  c(
    sprintf("%s has been edited", functions$name[!is_kept]),
    sprintf("%s has been added", setdiff(names(code), functions$name)),
    if (!is_same(as_written(manifest$links$call), call)) "the call has been edited"
  )
}

# What is not restored, and may explain a mismatch.
changed_setting <- function(manifest) {
  reported <- manifest$state$reported
  then <- c(R = manifest$provenance$r_version, "The locale" = reported[["locale"]])
  now <- c(R.version.string, Sys.getlocale())
  c(
    sprintf("%s was %s, and is %s.", names(then), then, now)[then != now],
    sprintf("The time zone was %s, and is not restored.", reported[["time zone"]])
  )
}

compare <- function(outcome) {
  if (!length(outcome$differences)) {
    writeLines("With customize.R, the result is the same as the original.")
  } else {
    writeLines(c(
      "With customize.R, the result differs from the original:",
      paste0("  ", first_of(outcome$differences, 30L))
    ))
    for (side in c("stored", "value")) {
      writeLines(c("", if (side == "stored") "Original:" else "Customized:"))
      value <- outcome[[side]]
      if (is_error(value)) value <- noquote(paste("Error:", value$message))
      writeLines(first_of(utils::capture.output(try(print(value))), 20L))
    }
  }
  invisible(outcome$differences)
}
