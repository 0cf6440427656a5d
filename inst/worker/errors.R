# Describes an error for the engine.

message_limit <- 8000L

# The engine refuses a description that lacks a field.
error_description <- function(message, call = NULL, raised_by = NULL, classes = NULL,
                              lacks = NULL) {
  list(
    message = message, call = call, raised_by = raised_by, classes = as.list(classes),
    lacks = as.list(lacks), warning = NULL, missing_input = NULL
  )
}

describe_condition <- function(error) {
  call <- conditionCall(error)
  error_description(
    message = message_of(error),
    call = if (is.call(call)) shorten(deparse(without_marks(call), nlines = 1L), 120L),
    raised_by = call_name(call),
    classes = unname(class(error)),
    lacks = packages_in_condition(error)
  )
}

# Runs while the frames that raised the error are still on the stack.
describe_top_level_error <- function(error) {
  described <- describe_condition(error)
  is_our_call <- identical(conditionCall(error), quote(eval(statement, file_env))) ||
    is.call(conditionCall(error)) && identical(conditionCall(error)[[1L]], withCallingHandlers)
  if (is_our_call || identical(described$raised_by, "doTryCatch")) described["call"] <- list(NULL)
  if (!is.null(the$unit$last_warning)) described$warning <- message_of(the$unit$last_warning)
  if (!length(described$lacks)) described$lacks <- as.list(packages_behind_error())
  if (!length(described$lacks) && is_unbound_name(described$message)) {
    described$lacks <- as.list(packages_required_in_vain())
  }
  if (the$batch$type == "vignettes") described["missing_input"] <- list(missing_input(described))
  described
}

# For errors that no handler saw, R's buffer is all there is.
describe_last_error <- function() {
  text <- unmarked(trimws(as_utf8(geterrmessage())))
  error_description(shorten(sub("^Error:? ", "", text), message_limit))
}

message_of <- function(condition) {
  unreadable <- function(error) paste("a condition of class", class(condition)[[1L]])
  tryCatch(shorten(conditionMessage(condition), message_limit), error = unreadable)
}

# Whether R did not find a name that the unit's own code uses. R 4.2 has no condition classes for
# that, so this compares with its templates, as translated.
is_unbound_name <- function(message) {
  templates <- gettext(c("could not find function \"%s\"", "object '%s' not found"), domain = "R")
  names <- unique(all.names(parse_or_null(the$unit$source$code)))
  any(vapply(templates, function(template) message %in% sprintf(template, names), NA))
}
