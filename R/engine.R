# Calls a function of the Rust bridge, and raises the error that it returns.
engine <- function(fun, ...) {
  answer <- do.call(fun, lapply(list(...), as_utf8))
  if (!is.null(answer$error)) {
    lines <- strsplit(answer$error, "\n", fixed = TRUE)[[1L]]
    names(lines) <- c("", rep("x", length(lines) - 1L))
    rlang::abort(lines, error_class(answer$kind), call = NULL)
  }
  answer$value
}

# Rust takes every string to be UTF-8.
as_utf8 <- function(x) {
  if (is.character(x)) {
    # Text that is UTF-8 already stays as it is, also in a C locale, where R would escape it.
    foreign <- Encoding(x) == "latin1" | !validUTF8(x)
    x[foreign] <- iconv(enc2utf8(x[foreign]), "UTF-8", "UTF-8", sub = "byte")
  } else if (is.list(x)) {
    x[] <- lapply(x, as_utf8)
  }
  x
}

# The engine's columns as a tibble with the types of `prototype`, also when there are no rows.
as_table <- function(columns, prototype) {
  cast <- function(name) {
    if (inherits(prototype[[name]], "POSIXct")) return(as_utc(columns[[name]]))
    as.vector(columns[[name]], typeof(prototype[[name]]))
  }
  tibble::new_tibble(lapply(rlang::set_names(names(prototype)), cast))
}

as_utc <- function(seconds) .POSIXct(as.double(seconds), tz = "UTC")
