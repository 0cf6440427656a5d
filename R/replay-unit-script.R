# The manifest and the script of a recorded unit's project.

unit_manifest <- function(oq, row, origin, batch, units) {
  session <- oq$session
  names <- pluck(units, "name", "")
  stems <- gsub("[^A-Za-z0-9._-]+", "_", sub("[.][rR]$", "", names), useBytes = TRUE)
  scripts <- sprintf("before/%03d-%s.R", seq_along(names), substr(stems, 1L, 60L))
  attempts <- oq$attempts
  attempts <- attempts[attempts$package == row$package & attempts$type == row$type, ]
  attempts <- attempts[attempts$unit == row$unit, c("role", "status", "reason", "message")]
  # An `inconsistent` row stands for a failure in the package's order.
  failures <- attempts[attempts$status == "fail", ]
  outcome <- if (row$reason == "inconsistent") failures[nrow(failures), ] else row
  list(
    format = replay_format, kind = "unit",
    package = row$package, version = row$version, type = row$type, unit = row$unit,
    recorded = c(
      as.list(row[c("status", "reason", "message", "started", "elapsed")]),
      session[c("r_version", "platform", "os", "valpack_version")]
    ),
    expected = as.list(outcome[c("status", "reason", "message")]),
    attempts = as.data.frame(attempts),
    packages = as.data.frame(oq$packages[c("package", "version", "sha256")]),
    fingerprints = origin$fingerprints,
    settings = unit_settings(session, row, batch),
    units = data.frame(name = names, script = c(scripts[-length(scripts)], "unit.R")),
    links = list(batch = c(
      batch[c("package", "type", "encoding", "absent", "not_cran")],
      list(units = lapply(units, without_code))
    ))
  )
}

# The code is in the project's files.
without_code <- function(unit) {
  unit$private$code <- unit$guards <- NULL
  unit
}

unit_settings <- function(session, row, batch) {
  recorded <- session[["env"]]
  is_secret <- recorded == "<masked>"
  env <- c(own_variables(session), recorded[!is_secret], TZ = session$time_zone)
  env <- env[names(env) != "R_LIBS"]
  limit <- if (row$reason == "timeout") row$elapsed else min(session$timeout, session$unit_timeout)
  list(
    libraries = unique(c(dirname(batch$path), session$lib_paths)),
    env = env[!duplicated(names(env), fromLast = TRUE)],
    # A run that has no record of its variables had all of its caller's.
    inherit = if (is.null(recorded)) TRUE else names(recorded)[is_secret],
    seed = if (row$type == "examples") batch$worker$example_seed else session[["seed"]],
    timeout = ceiling(max(limit, 1))
  )
}

# The code that runs units for a record, with another way to get commands and to report.
worker_source <- function() {
  installed <- function(...) system.file(..., package = "valpack", mustWork = TRUE)
  own <- sort(setdiff(list.files(installed("worker")), "channel.R"), method = "radix")
  part <- function(file) c(section(basename(file)), readLines(file))
  c(
    "# The code with which valpack runs and watches a unit. replay.R starts it in a new R process.",
    unlist(lapply(c(installed("worker", own), installed("replay", "unit-channel.R")), part))
  )
}

unit_script <- function(manifest) {
  settings <- manifest$settings
  c(
    as_comment(unit_header(manifest)),
    section("Settings"),
    "# Those libraries that exist here are searched first. To try a fix, add its library in front.",
    "# `env` is set, except that your own value replaces a path that does not exist here.",
    "# `inherit` names the variables that the unit gets from you, or is TRUE for all.",
    "replay_settings <- list(",
    paste0(
      "  ", names(settings), " = ", gsub("\n", "\n  ", vapply(settings, code_text, "")),
      c(rep(",", length(settings) - 1L), "")
    ),
    ")",
    section("Tools: plain R that has worker.R run the unit, and compares the outcome"),
    folder_check,
    pasted_tools(c("unit-run.R", "unit-outcome.R")),
    section("The replay"),
    "replay_recurs <- replay$replay_unit(replay_settings)"
  )
}

unit_header <- function(manifest) {
  recorded <- manifest$recorded
  packages <- manifest$packages
  unit <- manifest$links$batch$units[[nrow(manifest$units)]]
  c(
    describe_unit(manifest),
    paste0("  ", strsplit(recorded$message, "\r\n|[\r\n]")[[1L]]),
    "",
    "Run this script from its folder with source(\"replay.R\"). It does not need valpack.",
    "It runs the unit in a new R process, in a temporary copy of files/, and says whether the",
    "outcome recurs. recorded.log is what the unit printed when it was recorded.",
    "",
    if (unit$driven) {
      sprintf("The unit is files/tests/%s, and unit.R is its driver.", manifest$unit)
    } else if (manifest$type == "vignettes") {
      "The vignette is in files/vignettes, and unit.R has its engine run it."
    } else {
      "The unit's code is in unit.R."
    },
    if (has_expectations(manifest$type)) "files/vocabulary.rds holds E().",
    describe_predecessors(manifest),
    describe_fingerprints(manifest),
    "",
    paste("Started:", format(recorded$started, "%Y-%m-%d %H:%M:%S UTC", tz = "UTC")),
    sprintf("R: %s on %s (%s)", recorded$r_version, recorded$platform, toString(recorded$os)),
    paste("Seed:", if (is.null(manifest$settings$seed)) "none was set" else "set.seed(1)"),
    field("Packages of the run", toString(paste(packages$package, packages$version)))
  )
}

describe_unit <- function(manifest) {
  c(
    paste("Unit:", manifest$package, toString(manifest[c("version", "type", "unit")])),
    sprintf("Recorded: %s (%s)", manifest$recorded$status, manifest$recorded$reason)
  )
}

describe_predecessors <- function(manifest) {
  count <- nrow(manifest$units) - 1L
  if (count) as.character(cli::pluralize("It may need {count} earlier unit{?s}, in before/."))
}

describe_fingerprints <- function(manifest) {
  matches <- manifest$fingerprints$matches
  verdict <- ifelse(
    matches, "the same as in the record",
    "NOT the same as in the record, so the code may differ from what was run"
  )
  verdict[is.na(matches)] <- "not compared, as the record has none"
  sprintf("Taken from %s; its fingerprint is %s.", manifest$fingerprints$what, verdict)
}
