# Finds the packages and functions that a study's files use, without running them.

# These hold other people's code, or checks of the study's packages.
foreign_folders <- "(^|/)(renv|packrat|expectations)/"

usual_search_path <- c("stats", "graphics", "grDevices", "utils", "methods", "base")

# Returns `package`, `function`, and the list `used` of its places.
uses_in_study <- function(folder, installed) {
  files <- list.files(folder, "[.](r|rmd|qmd)$", ignore.case = TRUE, recursive = TRUE)
  files <- sort(grep(foreign_folders, files, value = TRUE, invert = TRUE), method = "radix")
  if (!length(files)) abort("{.path {folder}} has no .R, .Rmd or .qmd file.", "argument")
  scans <- lapply(file.path(folder, files), scan_file)
  gather <- function(part) unlist(lapply(scans, `[[`, part))
  index <- package_index(installed)
  # A script may rely on another, which has defined or attached something.
  # What only another file attaches is likelier meant than R's own function of that name.
  path <- c(index$search_path(gather("attached")), usual_search_path)
  names <- unique(unlist(lapply(scans, function(scan) scan$uses$name)))
  study <- list(
    names = names, packages = index$first_with(names, path), own = unique(gather("functions"))
  )
  found <- Map(resolve_scan, scans, files, MoreArgs = list(study, index))
  column <- function(name) as.character(unlist(lapply(found, `[[`, name)))
  group_uses(column("package"), column("name"), column("place"))
}

resolve_scan <- function(scan, file, study, index) {
  uses <- scan$uses
  is_bare <- is.na(uses$package)
  uses$package[is_bare] <- index$first_with(uses$name[is_bare], index$search_path(scan$attached))
  is_left <- is.na(uses$package)
  uses$package[is_left] <- study$packages[match(uses$name[is_left], study$names)]
  uses$package[uses$name %in% scan$functions & is_bare] <- NA
  is_own <- is_bare & uses$name %in% c(scan$variables, study$own)
  is_variable <- is_own & !uses$is_called
  is_known <- index$has_function(uses$package, uses$name)
  # Of an absent package, nothing is known but the name.
  is_absent <- !is.na(uses$package) & !uses$package %in% index$packages
  is_resolved <- (is_known | is_absent & uses$is_called) & !is_variable
  is_open <- !is_resolved & uses$is_called & !is_own & !uses$is_guess
  names <- ifelse(is_open & !is_bare, paste0(uses$package, "::", uses$name), uses$name)
  packages <- unique(c(scan$attached, scan$named, uses$package[is_resolved]))
  packages <- grep("^[[:alpha:]][[:alnum:].]+$", packages, value = TRUE)
  kept <- is_resolved | is_open
  uses$package[!is_resolved] <- NA
  list(
    package = c(packages, uses$package[kept], rep(NA, length(scan$faults))),
    name = c(rep(NA, length(packages)), names[kept], names(scan$faults)),
    place = c(rep(file, length(packages)), sprintf("%s:%d", file, c(uses$line[kept], scan$faults)))
  )
}

group_uses <- function(package, name, place) {
  key <- paste(package, name)
  first <- which(!duplicated(key))
  first <- first[order(package[first], !is.na(name[first]), name[first], method = "radix")]
  places <- lapply(unname(split(place, factor(key, key[first]))), unique)
  tibble::tibble(package = package[first], `function` = name[first], used = places)
}

# Answers questions about installed packages, and reads each one's files once.
package_index <- function(installed) {
  remembering <- function(read) {
    known <- list()
    function(package) {
      if (is.null(known[[package]])) {
        path <- installed[package]
        known[[package]] <<- as.character(if (!is.na(path)) read(unname(path)))
      }
      known[[package]]
    }
  }
  offered <- remembering(functions_of)
  companions <- remembering(attached_with)
  search_path <- function(packages, seen = character()) {
    packages <- setdiff(rev(unique(packages)), c(seen, default_packages))
    with_own <- function(package) c(package, search_path(companions(package), c(seen, packages)))
    unique(unlist(lapply(packages, with_own)))
  }
  list(
    packages = names(installed), search_path = search_path,
    first_with = function(names, path) {
      exports <- lapply(path, function(package) offered(package)[offered(package) %in% names])
      rep(as.character(path), lengths(exports))[match(names, unlist(exports))]
    },
    has_function = function(packages, names) {
      has <- logical(length(names))
      for (package in setdiff(packages, NA)) {
        rows <- packages %in% package
        has[rows] <- names[rows] %in% offered(package)
      }
      has
    }
  )
}

# Only of base is it known which exports are constants.
functions_of <- function(path) {
  names <- names_attached_by(path)
  if (basename(path) != "base") return(names)
  names[vapply(mget(names, baseenv()), is.function, NA)]
}

# Its Depends. tidyverse and its like also attach the packages in a variable `core`.
attached_with <- function(path) {
  description <- readRDS(file.path(path, "Meta", "package.rds"))$DESCRIPTION
  imports <- packages_in_fields(description["Imports"])
  is_collection <- length(imports) > 4L && "core" %in% names_in_database(path, "R", basename(path))
  core <- if (is_collection) {
    objects <- new.env()
    lazyLoad(file.path(path, "R", basename(path)), objects, function(names) names == "core")
    unless_error(objects$core)
  }
  c(packages_in_fields(description["Depends"]), if (is.character(core)) intersect(core, imports))
}
