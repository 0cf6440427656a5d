# Evidence on absent packages: which were looked for, and which an error is tied to.

not_installed <- function(packages) {
  # file.exists() reads a file's time too, and a new time would count against reuse.
  is_installed <- function(package) {
    any(file.access(file.path(.libPaths(), package, "DESCRIPTION")) == 0L)
  }
  Filter(Negate(is_installed), setdiff(as.character(packages), NA))
}

# library(), requireNamespace(), `::`, data() and system.file() all go through find.package(), and
# some of them swallow a failure.
watch_lookups <- function() {
  add_step("find.package", baseenv(), function() {
    package <- if (!is.null(the$unit)) parent.frame()$package
    if (is.character(package)) note_lookup(package)
  })
}

note_lookup <- function(packages) {
  the$looked_up <- union(the$looked_up, packages)
  absent <- not_installed(packages[!packages %in% loadedNamespaces()])
  if (!length(absent)) return()
  the$unit$not_found <- union(the$unit$not_found, absent)
  the$unit$just_not_found <- c(setdiff(the$unit$just_not_found, absent), absent)
}

# The packages that this process has loaded or looked for since it last said so.
newly_used <- function() {
  used <- setdiff(c(loadedNamespaces(), the$looked_up), the$used)
  the$used <- c(the$used, used)
  grep("^[A-Za-z][A-Za-z0-9.]*$", used, value = TRUE, useBytes = TRUE)
}

# The packages that R's or rlang's condition gives as missing, also behind a rethrow.
packages_in_condition <- function(error) {
  if (!is.list(error) || !inherits(error, "condition")) return(character())
  fields <- unclass(error)
  named <- c(
    if (inherits(error, "packageNotFoundError")) fields[["package"]],
    if (inherits(error, "rlib_error_package_not_found")) fields[["pkg"]]
  )
  union(not_installed(sub("\\s*[(].*", "", named)), packages_in_condition(fields[["parent"]]))
}

# Reads the code on the stack, so that neither the wording nor the language of an error matters.
packages_behind_error <- function() {
  if (!length(the$batch$absent)) return(character())
  calls <- lapply(sys.calls(), `attributes<-`, NULL)
  parents <- sys.parents()
  script <- as_block(parse_or_null(the$unit$source$code))
  packages <- packages_supplying_files(statement_among(calls, script), script)

  raised <- Position(function(call) isTRUE(call_name(call) %in% raising), calls)
  if (is.na(raised)) return(packages)
  parent <- parents[[raised]]
  scope <- if (parent > 0L) body(sys.function(parent))
  frame <- sys.frame(parent)
  # eval() and source() run the script's code in frames of their own.
  if (is.null(scope) || !contains(scope, calls[[raised]])) scope <- script
  condition <- if (call_name(calls[[raised]]) == "stopifnot") {
    as.call(c(quote(all), unname(as.list(calls[[raised]])[-1L])))
  } else {
    enclosing_condition(scope, calls[[raised]])
  }
  union(packages, packages_tested_by(condition, scope, frame))
}

# An engine's own calls come before those of a vignette.
statement_among <- function(calls, script) {
  if (is.null(the$unit$chunks)) return(calls[[1L]])
  Find(function(call) contains(script, call), calls, nomatch = calls[[1L]])
}

# After a require() whose result nobody looked at, the package's functions are not found.
packages_required_in_vain <- function() {
  is_statement <- function(code) is_call_of(code, "require") && length(code) > 1L
  calls <- Filter(is_statement, plain_statements(as_block(parse_or_null(the$unit$source$code))))
  required <- vapply(calls, function(code) as.character(code[[2L]])[[1L]], "")
  intersect(intersect(required, the$unit$not_found), the$batch$absent)
}

# The condition of the innermost `if` around a call.
enclosing_condition <- function(code, call, condition = NULL) {
  if (identical(code, call)) return(condition)
  if (!is.call(code)) return(NULL)
  parts <- parts_of(code)
  if (identical(call_name(code), "if")) {
    condition <- code[[2L]]
    parts <- as.list(code)[-(1:2)]
  }
  for (part in parts) {
    found <- enclosing_condition(part, call, condition)
    if (!is.null(found)) return(found)
  }
  NULL
}

# The absent packages that a condition tests for, provided that it does nothing else.
packages_tested_by <- function(condition, scope, frame) {
  condition <- inline_probes(condition, scope, frame)
  if (!is_inert(condition) || !any(all.names(condition) %in% package_probes)) return(character())
  probes <- find_calls(condition, package_probes)
  named <- unlist(c(strings_in(condition), lapply(probes, all.vars)))
  named <- intersect(named, c(the$batch$absent, the$unit$not_found))
  if (length(named)) named else utils::tail(the$unit$just_not_found, 1L)
}

# `path <- system.file("x.csv", package = "absent")` gives "", and what reads it then fails.
packages_supplying_files <- function(call, script) {
  arguments <- function(code) {
    if (is.symbol(code)) code <- assigned_value(code, script)
    if (!is.call(code) || isTRUE(call_name(code) %in% c("{", "if", "function"))) return(NULL)
    if (identical(call_name(code), "system.file")) return(if (length(code) > 2L) code$package)
    lapply(parts_of(code), arguments_of_value)
  }
  arguments_of_value <- function(code) if (is.call(code)) arguments(code)
  if (isTRUE(call_name(call) %in% raising)) return(character())
  found <- c(arguments(call), lapply(Filter(is.symbol, parts_of(call)), arguments))
  intersect(unlist(Filter(is.character, unlist(found))), the$batch$absent)
}
