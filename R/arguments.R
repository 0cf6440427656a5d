# Checks of single arguments. Each returns the value in the form that the rest of the code uses.

refuse <- function(value, name, wanted) {
  is_scalar <- is.atomic(value) && length(value) == 1L
  given <- if (is_scalar) "{.val {value}}" else "{.obj_type_friendly {value}}"
  abort(paste0("{.arg {name}} must be {wanted}, not ", given, "."), "argument")
}

check_strings <- function(value, name = deparse(substitute(value))) {
  if (!is.character(value) || !length(value) || anyNA(value) || !all(nzchar(value))) {
    refuse(value, name, "one or more strings, none of them empty or NA")
  }
  unique(unname(value))
}

check_string <- function(value, name = deparse(substitute(value))) {
  if (!rlang::is_string(value) || !nzchar(value)) refuse(value, name, "one string")
  unname(value)
}

check_file <- function(path, name) {
  if (!utils::file_test("-f", check_string(path, name))) {
    abort("{.arg {name}} must be a file, and {.path {path}} is none.", "argument")
  }
  normalizePath(path)
}

check_flag <- function(value, name = deparse(substitute(value))) {
  if (!rlang::is_bool(value)) refuse(value, name, "TRUE or FALSE")
  unname(value)
}

is_number <- function(value) is.numeric(value) && length(value) == 1L && !is.na(value)

check_seconds <- function(value, name = deparse(substitute(value))) {
  if (!is_number(value) || value <= 0) refuse(value, name, "a positive number of seconds")
  as.double(value)
}

check_count <- function(value, name = deparse(substitute(value)), least = 1L,
                        most = .Machine$integer.max) {
  if (!is_number(value) || value < least || value > most || value != round(value)) {
    refuse(value, name, sprintf("a whole number from %d to %d", least, most))
  }
  as.integer(value)
}

check_choices <- function(value, choices, name = deparse(substitute(value))) {
  force(name)
  value <- check_strings(value, name)
  unknown <- setdiff(value, choices)
  if (length(unknown)) {
    abort(
      c("{.arg {name}} cannot be {.val {unknown}}.", i = "The choices are {.val {choices}}."),
      "argument"
    )
  }
  value
}

check_record <- function(value, name = deparse(substitute(value))) {
  if (!inherits(value, "valpack_oq")) refuse(value, name, "a record from oq_record()")
  value
}

check_no_dots <- function(...) {
  if (!...length()) return(invisible())
  names <- c(...names(), character(...length()))[seq_len(...length())]
  names[!nzchar(names)] <- "an argument without a name"
  abort(
    c(
      "{.arg ...} must be empty, but it holds {.arg {names}}.",
      i = "Arguments that come after {.arg ...} must be named in full."
    ),
    "argument"
  )
}

# "a (did you mean b?)" for each name that is not among `known`.
with_near_matches <- function(names, known) {
  vapply(names, USE.NAMES = FALSE, FUN.VALUE = "", function(name) {
    distances <- utils::adist(name, known, ignore.case = TRUE)[1L, ]
    near <- known[distances <= min(distances, 2L, nchar(name) %/% 3L)]
    if (!length(near)) return(name)
    sprintf("%s (did you mean %s?)", name, paste(utils::head(near, 3L), collapse = " or "))
  })
}
