# Finds a recorded unit's code again. The record has only fingerprints of it.

# Returns the `package` as a run would take it, and a table of the `fingerprints` that were checked.
find_origin <- function(oq, row, scratch) {
  name <- row$package
  # A bundle may be opened on another machine.
  paths <- c(row$path, file.path(c(oq$session$lib_paths, .libPaths()), name))
  paths <- unique(paths[file.exists(file.path(paths, "Meta", "package.rds"))])
  if (!length(paths)) {
    abort(
      c(
        "{name} is no longer in {.path {dirname(row$path)}}, and is in no other library.",
        i = "A record holds no code. Install {name} {row$version} to replay its units."
      ),
      "not_installed"
    )
  }
  recorded <- oq$packages$sha256[oq$packages$package == name & oq$packages$path == row$path][1L]
  digest <- function(path) engine(rs_folders_digest, path, list(""))
  same <- Find(function(path) identical(digest(path), recorded), paths)
  path <- c(same, paths[vapply(paths, installed_version, "") == row$version], paths)[[1L]]
  package <- list(name = name, version = installed_version(path), path = path)
  now <- if (is.null(same)) digest(path) else recorded
  fingerprints <- fingerprint_row(paste("the installed", name, package$version), recorded, now)

  suite <- oq$suites[oq$suites$package == name & oq$suites$origin %in% "source", ]
  if (row$type %in% c("tests", "vignettes") && nrow(suite)) {
    if (!file.exists(suite$path)) {
      abort("The {row$type} of {name} came from {.path {suite$path}}, which is gone.", "source")
    }
    # A record of format 1 has the digest of the tests alone, whatever its types.
    now <- vapply(list(oq$session$types, "tests"), source_digest, "", path = suite$path)
    now <- c(intersect(now, suite$sha256), now)[[1L]]
    package$source <- c(read_source(suite$path, row$type, scratch), sha256 = now)
    # The tests are wanted even if the package has moved on to another version.
    package$source$version <- package$version
    what <- paste("the", row$type, "in", basename(suite$path))
    fingerprints <- rbind(fingerprints, fingerprint_row(what, suite$sha256, now))
  }
  if (has_expectations(row$type)) {
    root <- if (row$type == "reference") reference_root() else oq$session$expectations
    package[[row$type]] <- expectations_of(name, root)
    suite <- oq$suites[oq$suites$package == name & oq$suites$origin %in% row$type, ]
    if (nrow(suite) && is.null(package[[row$type]])) {
      abort("The expectations of {name} came from {.path {suite$path}}, which is gone.", "source")
    }
    now <- toString(package[[row$type]]$sha256)
    fingerprints <- rbind(fingerprints, fingerprint_row("the expectations", suite$sha256[1L], now))
  }
  list(package = package, fingerprints = fingerprints)
}

fingerprint_row <- function(what, recorded, now) {
  data.frame(what = what, recorded = recorded, now = now, matches = recorded == now)
}

# Has the worker list the units, as it does for a run. That can run the package's code, in Rd macros
# and .Rin files, so it takes a child process.
list_batch <- function(package, type, session, scratch) {
  session$types <- type
  session$lib_paths <- unique(c(dirname(package$path), session$lib_paths, .libPaths()))
  # This may be another machine, so the child is confined as for a new run.
  session[c("env", "writable", "network", "protection")] <- NULL
  request <- request_for(list(package), session)
  launch <- new_launch(request, scratch)
  problem <- engine(rs_list_units, request, launch)
  if (!is.null(problem)) {
    abort(c("Cannot list the {type} of {package$name}.", x = "{problem}"), "read")
  }
  worker <- readRDS(launch$worker)
  worker$the$scratch <- scratch
  # In a C locale, R warns that it marks the names of files as UTF-8.
  c(suppressWarnings(worker$read_batch(0L)), worker = worker)
}

# The unit, after those that have to run before it.
units_to_run <- function(oq, row, batch) {
  if (row$unit == "(load)") {
    return(list(unit_for_step(row$unit, call("library", row$package), batch)))
  }
  names <- pluck(batch$units, "name", "")
  place <- match(row$unit, names)
  if (is.na(place)) {
    abort(
      "The {row$type} of {row$package} {batch$version} have no {.val {row$unit}} any more.",
      "changed"
    )
  }
  unit <- batch$units[[place]]
  if (!unit$content %in% c("code", "broken")) {
    abort(c("{.val {row$unit}} has no code to replay.", i = "{unit$note}"), "argument")
  }
  if (unit$content == "broken") {
    return(list(unit_for_step(unit$name, making_of(unit$name, batch), batch)))
  }
  earlier <- batch$units[seq_len(place - 1L)]
  earlier <- earlier[names[seq_len(place - 1L)] %in% predecessors(oq, row)]
  c(Filter(function(unit) unit$content == "code", earlier), list(unit))
}

# The units whose effects the recorded attempt may have seen. One that ended R has left none.
predecessors <- function(oq, row) {
  is_of_batch <- function(rows) rows$package == row$package & rows$type == row$type
  attempts <- oq$attempts[is_of_batch(oq$attempts) & oq$attempts$unit == row$unit, ]
  alone <- attempts$message[attempts$role == "alone"]
  # In a record of format 1, a failure that got no second attempt was alone the first time.
  if (row$status == "fail" && (!length(alone) || row$message %in% alone)) return(character())
  fatal <- c("crash", "killed", "timeout", "not_reached", "interrupted", "internal")
  if (row$type == "examples") fatal <- c(fatal, "quit", "exit_status")
  oq$details$unit[is_of_batch(oq$details) & !oq$details$reason %in% fatal]
}

# The step that was to make a unit's code.
making_of <- function(name, batch) {
  switch(batch$type,
    examples = bquote(
      tools::Rd2ex(tools::Rd_db(.(batch$package))[[.(paste0(name, ".Rd"))]], tempfile())
    ),
    tests = call("source", paste0(name, "in")),
    expectations = ,
    reference = bquote(environment(E)$read_expectation_file(.(name)))
  )
}

# For a row that stands for a step before any unit's own code.
unit_for_step <- function(name, step, batch) {
  batch$worker$script_unit(name, code_text(step), attaches_itself = TRUE)
}

# A framework's file has its driver as its code.
code_of_unit <- function(unit, batch) batch$worker$unmarked(unit$private$code[[1L]])

copy_unit_files <- function(batch, row, to) {
  stage <- batch$worker$stage_folder(batch)
  dir.create(to)
  if (has_expectations(row$type)) {
    saveRDS(batch$worker$vocabulary(), file.path(to, "vocabulary.rds"))
  }
  if (dir.exists(stage) && row$unit != "(load)") {
    suppressWarnings(batch$worker$copy_into(file.path(to, row$type), stage))
  }
  around <- batch$worker$surroundings_folder(batch)
  if (dir.exists(around)) batch$worker$copy_into(file.path(to, basename(around)), around)
}
