# The places in a package's R code where a defect can go, and how to put one there in a fork.

# NULL if the fork crashed or ran out of time.
in_fork <- function(code, timeout = 120) {
  job <- parallel::mcparallel(code, silent = TRUE)
  done <- parallel::mccollect(job, wait = FALSE, timeout = timeout)
  if (is.null(done)) {
    tools::pskill(job$pid, tools::SIGKILL)
    suppressWarnings(parallel::mccollect(job))
  }
  if (inherits(done[[1L]], "try-error")) stop(done[[1L]])
  done[[1L]]
}

# A flag is flipped, the second choice comes first, a whole number grows by 1, and any other number
# loses a twentieth. NULL for a default of another kind.
changed_default <- function(default) {
  if (isTRUE(default) || isFALSE(default)) return(!default)
  if (is.numeric(default) && isTRUE(is.finite(default))) {
    return(if (default == round(default)) default + 1L else default * 0.95)
  }
  is_choice <- is.call(default) && identical(default[[1L]], quote(c)) && length(default) > 2L &&
    all(vapply(default[-1L], is.character, NA))
  if (is_choice) replace(default, 2:3, as.list(default)[3:2])
}

# In a formula or a quotation, a constant is not run where it stands.
is_quoted <- function(place, code) {
  quoting <- c("~", "quote", "bquote", "substitute", "expression", "alist")
  for (at in place) {
    if (is.symbol(code[[1L]]) && as.character(code[[1L]]) %in% quoting) return(TRUE)
    code <- code[[at]]
  }
  FALSE
}

sites_in <- function(package) {
  namespace <- asNamespace(package)
  in_function <- function(name) {
    fun <- namespace[[name]]
    if (typeof(fun) != "closure" || is.object(fun) || !is.call(body(fun))) return(NULL)
    places <- Filter(function(at) !is_quoted(at, body(fun)), places_of_constants(body(fun)))
    arguments <- names(Filter(Negate(is.null), lapply(formals(fun), changed_default)))
    site <- function(kind, place) list(package = package, name = name, kind = kind, place = place)
    c(lapply(places, site, kind = "constant"), lapply(arguments, site, kind = "default"))
  }
  do.call(c, lapply(sort(names(namespace), method = "radix"), in_function))
}

edit_site <- function(fun, site, edit) {
  if (site$kind == "constant") {
    body(fun)[[site$place]] <- edit(body(fun)[[site$place]])
  } else {
    formals(fun)[[site$place]] <- edit(formals(fun)[[site$place]])
  }
  fun
}

describe_site <- function(site) {
  fun <- asNamespace(site$package)[[site$name]]
  if (site$kind == "default") return(paste(site$place, "=", deparse1(formals(fun)[[site$place]])))
  around <- utils::head(site$place, -1L)
  deparse1(if (length(around)) body(fun)[[around]] else body(fun))
}

# A function is also held by the search path, by the packages that import it, and as an S3 method.
replace_functions <- function(package, functions) {
  old <- mget(names(functions), asNamespace(package))
  namespaces <- lapply(loadedNamespaces(), asNamespace)
  holders <- c(
    namespaces, lapply(namespaces, parent.env), lapply(seq_along(search()), as.environment),
    lapply(namespaces, `[[`, ".__S3MethodsTable__.")
  )
  for (holder in holders) {
    for (name in intersect(names(functions), names(holder))) {
      if (!identical(holder[[name]], old[[name]])) next
      unlockBinding(name, holder)
      holder[[name]] <- functions[[name]]
    }
  }
}

seed_site <- function(site) {
  edit <- if (site$kind == "constant") function(value) value * 1.001 else changed_default
  seeded <- edit_site(asNamespace(site$package)[[site$name]], site, edit)
  replace_functions(site$package, stats::setNames(list(seeded), site$name))
}

# For each task, the sites that it runs: a constant that is evaluated, or a default that is used.
sites_run_by <- function(tasks, run, sites) {
  in_fork(timeout = 900, {
    seen <- list2env(list(was_run = logical(length(sites))))
    mark <- function(number, value) {
      seen$was_run[[number]] <- TRUE
      value
    }
    package <- sites[[1L]]$package
    functions <- mget(unique(vapply(sites, `[[`, "", "name")), asNamespace(package))
    for (number in seq_along(sites)) {
      site <- sites[[number]]
      marked <- function(value) as.call(list(mark, number, value))
      functions[[site$name]] <- edit_site(functions[[site$name]], site, marked)
    }
    replace_functions(package, functions)
    lapply(tasks, function(task) in_fork(list(outcome = run(task), sites = which(seen$was_run))))
  })
}
