# Finds out whether a unit has left something in its process that a later one could trip over. The
# engine looks for files.

# R CMD check or the worker puts these back.
restored_options <- c("contrasts", "echo", "error", "warn")

watch_leftovers <- function() {
  add_step("options", baseenv(), note_loaded_settings)
  add_step("Sys.setenv", baseenv(), note_loaded_settings)
}

# Any later unit that needs the package would load it, and get them too.
note_loaded_settings <- function() {
  if (!is_loading()) return()
  settings <- eval(quote(list(...)), parent.frame())
  if (length(settings) == 1L && is.null(names(settings))) settings <- settings[[1L]]
  the$loaded_settings <- c(the$loaded_settings, names(settings))
}

process_state <- function() {
  variables <- .Internal(Sys.getenv(character(), ""))
  list(
    options = as.list(.Options), variables = variables, locale = Sys.getlocale(),
    # Only examples start from a clean slate.
    workspace = if (the$batch$type != "examples") {
      list(setdiff(names(globalenv()), ".Random.seed"), search(), getwd())
    }
  )
}

has_left_something <- function(before) {
  if (is.null(before)) return(FALSE)
  after <- process_state()
  own <- function(state) {
    ignored <- c(restored_options, the$loaded_settings)
    options <- state$options[!names(state$options) %in% ignored]
    variables <- state$variables[!sub("=.*", "", state$variables, useBytes = TRUE) %in% ignored]
    # Putting a setting back can change its place.
    state$options <- options[order(names(options), method = "radix")]
    state$variables <- sort(`Encoding<-`(variables, "bytes"), method = "radix")
    state
  }
  !identical(before, after) && !identical(own(before), own(after))
}
