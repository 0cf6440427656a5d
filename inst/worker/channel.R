# Commands from the engine and reports to it. Each message opens its pipe anew, because a unit
# may close every connection.

# How many numbers follow each verb. rust/core/src/model/command.rs says what they mean.
verbs <- c(
  list = 1L, load = 1L, ping = 0L, fork = 0L, prepare = 2L, attach = 2L, run = 2L, exit = 0L
)

receive <- function(expected = names(verbs)) {
  line <- with_file("commands", "r", function(pipe) readLines(pipe, n = 1L))
  words <- strsplit(line, " ", fixed = TRUE)[[1L]]
  numbers <- strtoi(words[-1L], 10L)
  is_known <- words[1L] %in% expected && length(numbers) == verbs[[words[[1L]]]]
  if (!is_known || anyNA(numbers) || any(numbers < 0L)) {
    stop("the worker cannot follow the command '", line, "'.")
  }
  list(verb = words[[1L]], numbers = numbers)
}

send <- function(event, ...) {
  # The engine takes all output that precedes a report to belong to it.
  flush(stdout())
  flush(stderr())
  write_lines(json(list(event = event, ...)), "reports")
}

# A list with names is an object, and one without is an array. Anything else is a scalar.
json <- function(x) {
  if (inherits(x, "json")) {
    unclass(x)
  } else if (inherits(x, "cases")) {
    json_cases(unclass(x))
  } else if (is.list(x)) {
    items <- vapply(x, json, "", USE.NAMES = FALSE)
    # The engine's arrays have no place for an NA, which a unit can give as a name or a class.
    if (is.null(names(x))) return(paste0("[", paste(items[items != "null"], collapse = ","), "]"))
    paste0("{", paste0("\"", names(x), "\":", items, collapse = ","), "}")
  } else if (length(x) != 1L || is.na(x)) {
    "null"
  } else if (is.character(x)) {
    json_string(x)
  } else if (is.logical(x)) {
    if (x) "true" else "false"
  } else {
    sprintf("%.15g", x)
  }
}

# For a long array, whose items are JSON already.
as_json_array <- function(items) `class<-`(paste0("[", paste(items, collapse = ","), "]"), "json")

json_string <- function(text) {
  points <- utf8ToInt(as_utf8(text))
  special <- points < 32L | points == 34L | points == 92L
  if (!any(special)) return(paste0("\"", intToUtf8(points), "\""))
  characters <- intToUtf8(points, multiple = TRUE)
  characters[special] <- sprintf("\\u%04x", points[special])
  paste(c("\"", characters, "\""), collapse = "")
}

# A file can have 100,000 cases, so their JSON is written a field at a time.
json_cases <- function(cases) {
  field <- function(name, write, if_empty = "null") {
    values <- lapply(cases, `[[`, name)
    written <- rep(if_empty, length(values))
    written[lengths(values) > 0L] <- write(values[lengths(values) > 0L])
    paste0("\"", name, "\":", written, recycle0 = TRUE)
  }
  objects <- function(fields) {
    paste0("{", do.call(paste, c(fields, sep = ",")), "}", recycle0 = TRUE)
  }
  parts <- lapply(c("label", "description", "expected", "observed"), field, json_strings)
  parts <- c(parts, list(field("digits", json_numbers)))
  expectations <- objects(parts)
  expectations[parts[[1L]] == "\"label\":null"] <- "null"
  fields <- c(
    list(field("name", json_strings), paste0("\"expectation\":", expectations, recycle0 = TRUE)),
    lapply(c("line", "elapsed", "passed"), field, json_numbers),
    lapply(c("problems", "not_found"), field, json_arrays, "[]")
  )
  paste0("[", paste(objects(fields), collapse = ","), "]")
}

json_strings <- function(values) {
  text <- as.character(values)
  written <- paste0("\"", text, "\"", recycle0 = TRUE)
  is_odd <- grepl("[^ !#-\\[\\]-~]", text, perl = TRUE, useBytes = TRUE)
  odd <- unique(text[is_odd])
  written[is_odd] <- vapply(odd, json_string, "", USE.NAMES = FALSE)[match(text[is_odd], odd)]
  written
}

json_numbers <- function(values) {
  numbers <- as.double(values)
  ifelse(is.na(numbers), "null", sprintf("%.15g", numbers))
}

json_arrays <- function(values) vapply(values, function(items) json(as.list(items)), "")
