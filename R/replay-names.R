# Finds what a piece of code refers to, without running it.

# Returns sets of names:
# * `called` and `read`: those that may come from outside the code;
# * `assigned`: those that it assigns to somewhere;
# * `qualified`: each `package::name` and `package:::name`;
# * `strings`: its short string constants;
# * `embedded`: the names in strings that look like a formula or a template;
# * `affixes`: the strings with which pasted text starts or ends;
# * `generics`: the names that it gives to UseMethod().
names_used <- function(code) {
  kinds <- c(
    "called", "read", "assigned", "qualified", "strings", "embedded", "affixes", "generics"
  )
  uses <- lapply(rlang::set_names(kinds), function(kind) new_set())
  if (is.function(code)) code <- call("function", formals(code), body(code))
  walk_code(code, character(), uses)
  lapply(uses, members)
}

new_set <- function() new.env(parent = emptyenv())

members <- function(set) sort(names(set), method = "radix")

add_to <- function(set, names) for (name in names) set[[name]] <- TRUE

is_short_name <- function(text) !is.na(text) & nzchar(text) & nchar(text, "bytes") < 200L

# A name of an environment's member has to be in the native encoding.
possible_names <- function(text) {
  text <- text[is_short_name(text)]
  text[!grepl("[^ -~]", text, useBytes = TRUE)]
}

# `local` holds the names that are sure to be bound by now. Returns it with the code's additions.
walk_code <- function(code, local, uses) {
  if (is.symbol(code)) {
    name <- as.character(code)
    if (nzchar(name) && !any(local == name)) uses$read[[name]] <- TRUE
    return(local)
  }
  if (is.character(code)) note_strings(code, uses)
  # An S4 method holds its `.local` as a finished function.
  if (typeof(code) == "closure") walk_function(formals(code), body(code), local, uses)
  if (!is.call(code)) return(local)

  head <- code[[1L]]
  if (is.symbol(head)) {
    name <- as.character(head)
    if (!any(local == paste0(name, "()"))) uses$called[[name]] <- TRUE
    special <- special_forms[[name]]
    if (!is.null(special) && length(code) > 2L) return(special(code, local, uses))
  } else {
    walk_code(head, local, uses)
    name <- if (is_qualified(head)) as.character(head[[3L]]) else ""
  }
  if (any(name == telling_calls)) note_arguments(name, code, uses)
  after <- local
  for (index in seq_along(code)[-1L]) after <- walk_code(code[[index]], after, uses)
  # A function may evaluate its arguments somewhere else, or never.
  if (name == "{" || name == "(") after else local
}

note_strings <- function(text, uses) {
  add_to(uses$strings, possible_names(text))
  text <- text[grepl("[~{]", text, useBytes = TRUE)]
  if (!length(text)) return()
  code <- regmatches(text, gregexpr("[{][^}]*[}]|^[^{]*~.*", text, useBytes = TRUE))
  words <- strsplit(as.character(unlist(code)), "[^A-Za-z0-9._]+", useBytes = TRUE)
  add_to(uses$embedded, possible_names(as.character(unlist(words))))
}

is_qualified <- function(code) rlang::is_call(code, c("::", ":::"), n = 2L)

walk_function <- function(formals, body, local, uses) {
  inner <- c(local, names(formals))
  for (index in seq_along(formals)) {
    # In `function(f = f)`, the default can only mean the outer one.
    walk_code(formals[[index]], inner[inner != names(formals)[[index]]], uses)
  }
  walk_code(body, inner, uses)
  local
}

walk_assignment <- function(code, local, uses) {
  target <- code[[2L]]
  local <- walk_code(code[[3L]], local, uses)
  is_outer <- identical(code[[1L]], quote(`<<-`))
  if (is.call(target) || is_outer) walk_code(target, local, uses)
  while (is.call(target) && length(target) > 1L) {
    if (is.symbol(target[[1L]])) uses$called[[paste0(as.character(target[[1L]]), "<-")]] <- TRUE
    if (is_qualified(target[[1L]])) uses$qualified[[paste0(qualified(target[[1L]]), "<-")]] <- TRUE
    target <- target[[2L]]
  }
  if (is_outer || !(is.symbol(target) || rlang::is_string(target))) return(local)
  name <- as.character(target)
  add_to(uses$assigned, name[nzchar(name)])
  # A call passes over variables that are not functions, so only a definition hides one.
  is_definition <- is.call(code[[3L]]) && identical(code[[3L]][[1L]], quote(`function`))
  c(local, if (!any(local == name)) name, if (is_definition) paste0(name, "()"))
}

walk_if <- function(code, local, uses) {
  local <- walk_code(code[[2L]], local, uses)
  when_true <- walk_code(code[[3L]], local, uses)
  if (length(code) < 4L) return(local)
  when_true[when_true %in% walk_code(code[[4L]], local, uses)]
}

walk_for <- function(code, local, uses) {
  local <- c(walk_code(code[[3L]], local, uses), as.character(code[[2L]]))
  walk_code(code[[4L]], local, uses)
  local
}

# A formula of a thousand terms nests a thousand deep, which is too deep for recursion.
walk_sum <- function(code, local, uses) {
  while (is.call(code) && length(code) == 3L && identical(code[[1L]], quote(`+`))) {
    walk_code(code[[3L]], local, uses)
    code <- code[[2L]]
  }
  walk_code(code, local, uses)
}

qualified <- function(code) paste(as.character(code)[c(2L, 1L, 3L)], collapse = "")

walk_qualified <- function(code, local, uses) {
  uses$qualified[[qualified(code)]] <- TRUE
  local
}

walk_member <- function(code, local, uses) walk_code(code[[2L]], local, uses)

special_forms <- list2env(list(
  "function" = function(code, local, uses) walk_function(code[[2L]], code[[3L]], local, uses),
  "<-" = walk_assignment, "=" = walk_assignment, "<<-" = walk_assignment,
  "if" = walk_if, "for" = walk_for, "+" = walk_sum,
  "::" = walk_qualified, ":::" = walk_qualified, "$" = walk_member, "@" = walk_member
), parent = emptyenv())

telling_calls <- c("UseMethod", "paste", "paste0", "sprintf", "cat", "writeLines", "dput")

note_arguments <- function(name, code, uses) {
  arguments <- as.list(code)[-1L]
  if (name %in% c("cat", "writeLines", "dput")) {
    has_file <- any(c("file", "con") %in% names(arguments)) ||
      name != "cat" && sum(!nzchar(rlang::names2(arguments))) > 1L
    if (has_file) add_to(uses$called, paste(name, "to a file"))
    return()
  }
  arguments <- arguments[!rlang::names2(arguments) %in% c("sep", "collapse")]
  text <- as.character(unlist(Filter(is.character, arguments[c(1L, length(arguments))])))
  if (name == "UseMethod") return(add_to(uses$generics, possible_names(text)))
  add_to(uses$affixes, possible_names(unlist(strsplit(possible_names(text), "%[sd]"))))
}

# The names of all the functions that the code may use, without their packages.
functions_named <- function(uses) c(uses$called, sub(".*::", "", uses$qualified))
