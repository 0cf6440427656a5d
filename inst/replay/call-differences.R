is_error <- function(value) inherits(value, "insider_error")

outcome_differences <- function(stored, value) {
  if (!is_error(stored) && !is_error(value)) return(as.character(differences(stored, value)))
  describe <- function(outcome) {
    if (!is_error(outcome)) return("a value")
    # Messages are wrapped to the width of the console.
    text <- gsub("[[:space:]]+", " ", outcome$message, useBytes = TRUE)
    sprintf("the error \"%s\" (%s)", text, toString(outcome$class))
  }
  texts <- c(describe(stored), describe(value))
  if (identical(charToRaw(texts[[1L]]), charToRaw(texts[[2L]]))) return(character())
  sprintf("it was %s, and is %s", texts[[1L]], texts[[2L]])
}

# Says where two values differ. Numbers must be exactly equal. Code is compared by its text, and
# environments by their contents. External pointers cannot be compared.
differences <- function(old, new, path = "result", seen = utils::hashtab("address")) {
  if (identical(old, new)) return(character())
  if (typeof(old) != typeof(new)) {
    return(sprintf("%s: was of type %s, and is %s", path, typeof(old), typeof(new)))
  }
  if (typeof(old) == "environment") {
    if (is_top_level(old) && is_top_level(new)) return(character())
    if (is_top_level(old) || is_top_level(new)) return(paste0(path, ": is another environment"))
    if (identical(utils::gethash(seen, old), new)) return(character())
    utils::sethash(seen, old, new)
  }
  own <- switch(typeof(old),
    environment = , closure = , list = , pairlist = , expression = {
      part_differences(parts_of(old), parts_of(new), path, seen)
    },
    language = , symbol = , builtin = , special = code_difference(old, new, path),
    S4 = , externalptr = , weakref = NULL,
    vector_difference(old, new, path)
  )
  c(own, part_differences(attributes_of(old), attributes_of(new), path, seen))
}

is_top_level <- function(env) identical(env, emptyenv()) || identical(topenv(env, NULL), env)

part_differences <- function(old, new, path, seen) {
  if (length(old) != length(new) || !setequal(names(old), names(new))) {
    only <- function(one, other) toString(utils::head(setdiff(names(one), names(other))))
    return(sprintf("%s: lost {%s} and gained {%s}", path, only(old, new), only(new, old)))
  }
  unlist(Map(differences, old, new, paste0(path, names(old)), list(seen)), use.names = FALSE)
}

# Each part is named by what leads to it.
parts_of <- function(value) {
  if (is.function(value)) {
    code <- call("function", formals(value), body(value))
    return(list("<code>" = code, "<environment>" = environment(value)))
  }
  if (typeof(value) == "environment") {
    # Dispatch leaves variables in a frame that tell how the method was reached.
    names <- grep(
      "^[.]([.][.]|Generic.*|Class|Method|Group|defined|target|nextMethod)$",
      sort(ls(value, all.names = TRUE), method = "radix"),
      value = TRUE, invert = TRUE
    )
    parts <- lapply(names, function(name) value_in(value, name)[[1L]])
    return(structure(c(parts, parent.env(value)), names = c(sprintf("$%s", names), "<parent>")))
  }
  parts <- as.list(unclass(value))
  labels <- sprintf("[[%d]]", seq_along(parts))
  is_named <- nzchar(names(parts))
  labels[is_named] <- paste0("$", names(parts)[is_named])
  attributes(parts) <- list(names = labels)
  parts
}

# In a list, or NULL if it has none.
value_in <- function(env, name) {
  if (!exists(name, env, inherits = FALSE)) return(NULL)
  if (bindingIsActive(name, env)) return(list(activeBindingFunction(name, env)))
  tryCatch(list(suppressWarnings(get(name, env))), error = function(error) NULL)
}

attributes_of <- function(value) {
  all <- as.list(attributes(value))
  ignored <- c("srcref", "srcfile", "wholeSrcref", ".internal.selfref")
  names <- sort(setdiff(as.character(names(all)), ignored), method = "radix")
  structure(all[names], names = sprintf("@%s", names))
}

code_of <- function(code) {
  if (is.call(code) || typeof(code) == "closure") attributes(code) <- NULL
  deparse(code, control = c("keepInteger", "keepNA", "niceNames", "digits17"))
}

code_difference <- function(old, new, path) {
  if (!identical(code_of(old), code_of(new))) paste0(path, ": is other code")
}

vector_difference <- function(old, new, path) {
  attributes(old) <- attributes(new) <- NULL
  if (identical(old, new)) return(NULL)
  if (length(old) != length(new)) {
    return(sprintf("%s: had %d values, and has %d", path, length(old), length(new)))
  }
  is_equal <- old == new | is.na(old) & is.na(new)
  if (is.double(old)) is_equal <- is_equal & is.nan(old) == is.nan(new)
  places <- which(!is_equal | is.na(is_equal))
  first <- places[1L]
  sprintf(
    "%s: %d of %d values differ; [%d] was %s, and is %s",
    path, length(places), length(old), first, code_of(old[first]), code_of(new[first])
  )
}
