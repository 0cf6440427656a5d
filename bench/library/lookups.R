# Runs a script, and logs each function of a package that its own code looks up. Each word of the
# script is an active binding in an environment between the script's and the global one.

local({
  arguments <- commandArgs(trailingOnly = TRUE)
  text <- readLines(arguments[[1L]], warn = FALSE)
  seen <- new.env()
  note <- function(package, name, value) {
    key <- paste0(package, "::", name)
    if (is.function(value) && is.null(seen[[key]])) {
      seen[[key]] <- TRUE
      cat(key, "\n", sep = "", file = arguments[[2L]], append = TRUE)
    }
    value
  }
  between <- new.env(parent = globalenv())
  watch <- function(name) {
    makeActiveBinding(name, env = between, function(value) {
      if (!missing(value)) return(assign(name, value, globalenv()))
      place <- Find(function(place) exists(name, place, inherits = FALSE), search())
      value <- get(name, globalenv())
      if (startsWith(place, "package:")) note(substring(place, 9L), name, value) else value
    })
  }
  words <- unlist(regmatches(text, gregexpr("[[:alpha:].][[:alnum:]._]*|%[^% ]*%", text)))
  syntax <- c("if", "for", "while", "repeat", "function", "break", "next", "...")
  words <- setdiff(words, c(syntax, paste0("..", 1:9)))
  lapply(c(words, paste0(words, "<-")), watch)
  between[["::"]] <- function(package, name) {
    names <- c(as.character(substitute(package)), as.character(substitute(name)))
    value <- getExportedValue(names[[1L]], names[[2L]])
    # Packages evaluate calls of their own here too, as lm() does with stats::model.frame().
    is_own <- any(grepl(paste(names, collapse = "::"), text, fixed = TRUE, useBytes = TRUE))
    if (is_own) note(names[[1L]], names[[2L]], value) else value
  }

  grDevices::pdf(NULL)
  own <- new.env(parent = between)
  has_failed <- vapply(parse(text = text), FUN.VALUE = NA, function(code) {
    inherits(try(eval(code, own)), "try-error")
  })
  quit(status = as.integer(any(has_failed)))
})
