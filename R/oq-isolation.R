# What the children may see and touch.

# What the record says of their variables. In `env`, a string without a name is one to pass on.
child_variables <- function(env) {
  if (is.list(env) && all(vapply(env, rlang::is_string, NA))) env <- unlist(env)
  is_passed <- rlang::names2(env) == ""
  # Not refuse(), which would show the value.
  if (!is.null(env) && (!is.character(env) || anyNA(env) || !all(nzchar(env[is_passed])))) {
    abort('{.arg env} must be strings, such as {.code c(MODE = "fast", "TOKEN")}.', "argument")
  }
  set <- if (!all(is_passed)) as.list(env[!is_passed])
  if (anyDuplicated(names(set))) {
    abort("{.arg env} names {names(set)[duplicated(names(set))]} more than once.", "argument")
  }
  unlist(engine(rs_choose_variables, set, as.list(unname(env[is_passed]))))
}

check_writable <- function(writable) {
  folders <- normalizePath(check_strings(writable), mustWork = FALSE)
  absent <- folders[!dir.exists(folders)]
  if (length(absent)) {
    abort("{.arg writable} must name folders that exist, unlike {.path {absent}}.", "argument")
  }
  unique(folders)
}

warn_if_unprotected <- function(session) {
  if (!identical(session$protection, "none")) return()
  cli::cli_warn(
    c(
      "Nothing on this system keeps the packages' code from changing your files.",
      i = "valpack will check the libraries and the stored runs when the run ends."
    ),
    class = "valpack_warning_unprotected"
  )
}

without_secrets <- function(texts, session) {
  distinct <- unique(texts[!is.na(texts)])
  masked <- engine(rs_mask_secrets, as.list(session$env), as.list(distinct))
  as.character(masked)[match(texts, distinct)]
}
