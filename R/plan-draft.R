#' Draft a plan
#'
#' A plan is a YAML file that says what is to be qualified, for people to review and approve before
#' `oq_record(plan = )` runs it. See `vignette("valpack")`.
#'
#' In a study's folder, `oq_plan()` reads the `.R`, `.Rmd` and `.qmd` files without running them. It
#' writes a requirement for each function that they use, and lists what it could not resolve.
#' Versions come from the folder's `renv.lock`, or else from what is installed.
#'
#' If `path` exists, it is left as it is, and `oq_plan()` reports what `from` has and that plan
#' lacks.
#'
#' @param from A study's folder, an `renv.lock`, a `DESCRIPTION`, or the names of packages. A
#'   folder with the name of an installed package needs `./` in front.
#' @param path The plan's file.
#' @inheritParams oq_record
#' @return A tibble, invisibly, with each `package` and `function`, and where it is `used`. The row
#'   of a package itself has no function, and what was not resolved has no package. `planned` says
#'   whether the plan has it.
#' @export
#' @examples
#' study <- tempfile()
#' dir.create(study)
#' writeLines(c("library(splines)", "lm(dist ~ ns(speed, 2), cars)"), file.path(study, "fit.R"))
#' plan <- file.path(study, "plan.yml")
#' oq_plan(study, plan)
#' writeLines(readLines(plan))
oq_plan <- function(from, path = "plan.yml",
                    lib.loc = .libPaths()) { # nolint: object_name_linter. Named as in library().
  path <- absolute_path(check_string(path))
  installed <- installed_paths(check_libraries(c(lib.loc, .libPaths())))
  installed <- `names<-`(installed, basename(installed))[!duplicated(basename(installed))]
  scope <- scope_of(check_strings(from), installed)
  uses <- scope$uses
  if (all(is.na(uses$package))) abort("{.path {from}} uses no package.", "argument")
  is_new <- !file.exists(path)
  if (is_new) engine(rs_write_plan, draft_of(scope, installed), path)
  uses$planned <- paste(uses$package, uses[["function"]]) %in% planned_uses(read_plan(path))
  uses$used <- vapply(uses$used, toString, "")
  if (is_new) announce_draft(uses, path) else announce_lacking(uses, path)
  invisible(uses)
}

scope_of <- function(from, installed) {
  is_path <- length(from) == 1L && !from %in% names(installed)
  is_folder <- is_path && dir.exists(from)
  if (is_folder) {
    lockfile <- file.path(normalizePath(from), "renv.lock")
    uses <- uses_in_study(normalizePath(from), installed)
    return(list(title = from, uses = uses, lockfile = if (file.exists(lockfile)) lockfile))
  }
  is_file <- is_path && file.exists(from)
  lockfile <- if (is_file && is_lockfile(from)) normalizePath(from)
  packages <- if (!is.null(lockfile)) {
    engine(rs_locked_packages, lockfile)
  } else if (is_file) {
    packages_in_description(from)
  } else {
    package_names(locate_packages(from, unique(dirname(installed))))
  }
  uses <- tibble::tibble(package = packages, `function` = NA_character_, used = list(character()))
  list(uses = uses, lockfile = lockfile)
}

packages_in_description <- function(file) {
  fields <- unless_error(read.dcf(file, c("Depends", "Imports")))
  if (is.null(fields)) abort("{.path {file}} is neither a lockfile nor a DESCRIPTION.", "argument")
  packages_in_fields(fields)
}

draft_of <- function(scope, installed) {
  uses <- scope$uses
  covered <- oq_reference()
  package <- function(name) {
    path <- unname(installed[name])
    has_tests <- any(dir.exists(file.path(path, c("tests", "tinytest"))))
    types <- c("examples", if (has_tests) "tests", if (name %in% covered$package) "reference")
    version <- if (!is.na(path) && !name %in% r_packages) installed_version(path)
    list(name = name, is_installed = !is.na(path), version = version, types = as.list(types))
  }
  functions <- uses[!is.na(uses$package) & !is.na(uses[["function"]]), ]
  titles <- lapply(installed[intersect(functions$package, names(installed))], titles_by_alias)
  requirement <- function(package, name, places) {
    list(
      package = package, name = name, title = unname(titles[[package]][name]),
      places = as.list(places),
      has_reference = any(covered$package == package & covered[["function"]] == name)
    )
  }
  unresolved <- uses[is.na(uses$package), ]
  places <- vapply(unresolved$used, function(places) toString(utils::head(places, 3L)), "")
  list(
    title = if (is.null(scope$title)) "R library" else basename(normalizePath(scope$title)),
    r = as.character(getRversion()), lockfile = scope$lockfile,
    packages = lapply(setdiff(uses$package, NA), package),
    functions = unname(do.call(Map, c(list(requirement), unname(as.list(functions))))),
    unresolved = as.list(sprintf("%s, in %s", unresolved[["function"]], places))
  )
}

# By each name that a page documents.
titles_by_alias <- function(path) {
  pages <- read_if_there(path, "Meta", "Rd.rds")
  `names<-`(as.character(rep(pages$Title, lengths(pages$Aliases))), unlist(pages$Aliases))
}

planned_uses <- function(plan) {
  functions <- unlist(lapply(plan$requirements, `[[`, "functions"), recursive = FALSE)
  c(
    paste(package_names(plan$packages), NA),
    unlist(lapply(Filter(is.list, functions), function(one) paste(one$package, one$name)))
  )
}

announce_draft <- function(uses, path) {
  is_resolved <- !is.na(uses$package)
  cli::cli_alert_success(paste(
    "Wrote {.path {path}}, with {length(setdiff(uses$package, NA))} package{?s}",
    "and {sum(is_resolved & !is.na(uses[['function']]))} requirement{?s}."
  ))
  announce_uses(uses[!is_resolved, ], "Not resolved:")
}

announce_lacking <- function(uses, path) {
  lacking <- uses[!uses$planned & !is.na(uses$package), ]
  cli::cli_alert_info("{.path {path}} exists, and is left as it is.")
  if (!nrow(lacking)) cli::cli_alert_success("It lacks nothing that was found.")
  announce_uses(lacking, "It lacks:")
  announce_uses(uses[is.na(uses$package), ], "Not resolved:")
}

announce_uses <- function(uses, title, most = 30L) {
  if (!nrow(uses)) return()
  names <- apply(cbind(uses$package, uses[["function"]]), 1L, function(parts) {
    paste(parts[!is.na(parts)], collapse = "::")
  })
  lines <- paste0("* ", names, ifelse(nzchar(uses$used), ", in ", ""), uses$used)
  lines <- cli::ansi_strtrim(printable(utils::head(lines, most)), 100L)
  cli::cli_verbatim(title, lines, counted(nrow(uses) - most, "... and {n} more."))
}
