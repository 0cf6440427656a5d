# oq_trace() wants more of what reach.R notes: every count, also of a unit that failed, and the
# names of the functions that no unit needed.

start_entries <- function(trace) {
  trace$open <- function(namespace) {
    list(public = public_functions(namespace, sort(names(watch$functions), method = "radix")))
  }
}

start_counting_all <- function(namespace) {
  if (!identical(the$trace$kind, "entries")) return()
  replace_in_package(namespace, arming_walk())
  own_work(save_sites(namespace))
}

take_entries <- function(trace, uses) {
  tests <- c(NA, vapply(reported_cases(the$unit$cases), `[[`, "", "name"))
  hits <- list(
    `function` = uses$name, test = as.character(tests[uses$case + 1L]), direct = uses$direct,
    calls = uses$calls
  )
  list(hits = lapply(hits, `[`, !startsWith(uses$name, object_mark)))
}

# What users can call: `name`, `kind`, and a `note` where no call could be seen.
public_functions <- function(namespace, traced) {
  exports <- getNamespaceExports(namespace)
  exports <- sort(exports[!startsWith(exports, ".__")], method = "radix")
  s3 <- getNamespaceInfo(namespace, "S3methods")[, 3L]
  s3 <- sort(setdiff(as.character(Filter(is.character, s3)), exports), method = "radix")
  s7 <- Filter(function(name) watch$functions[[name]], traced)
  s4 <- setdiff(grep(",.*-method$", traced, value = TRUE), s7)
  names <- c(exports, s3, s4, s7)
  owners <- sub("[$][^$]+$", "", traced)
  note <- function(name) {
    if (name %in% c(traced, owners)) return(NA_character_)
    value <- get0(name, namespace)
    if (is.function(value)) "It is defined elsewhere." else "It is not a function."
  }
  is_class <- function(name) {
    name %in% owners && (!name %in% traced || inherits(namespace[[name]], "refObjectGenerator"))
  }
  list(
    name = names, note = vapply(names, note, "", USE.NAMES = FALSE),
    kind = rep(c("export", paste0("S", c(3, 4, 7), " method")), lengths(list(exports, s3, s4, s7))),
    is_class = vapply(names, is_class, NA, USE.NAMES = FALSE)
  )
}
