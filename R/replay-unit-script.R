# The manifest and the script of a recorded unit's project.

unit_manifest <- function(oq, row, origin, units) {
  session <- oq$session
  column <- function(name, type) pluck(units, name, type)
  names <- column("name", "")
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
    settings = unit_settings(session, row, origin$package),
    units = data.frame(
      name = names, script = c(scripts[-length(scripts)], "unit.R"), group = column("group", ""),
      attach = column("attach", NA), ends_in_quit = column("ends_in_quit", NA),
      folder = column("folder", ""), file = column("file", "")
    )
  )
}

# Only variables that valpack itself sets. The others may be secrets.
unit_settings <- function(session, row, package) {
  set <- unlist(child_environment(session))
  env <- set[grepl("^(LC_|LANGUAGE$|R_BROWSER$|R_PDFVIEWER$|PAGER$)", names(set)) & !is.na(set)]
  env[["TZ"]] <- session$time_zone
  if (row$type == "tests") env[["LANGUAGE"]] <- "C"
  if (row$type == "tests" && session$not_cran) env[["NOT_CRAN"]] <- "true"
  limit <- if (row$reason == "timeout") row$elapsed else min(session$timeout, session$unit_timeout)
  list(
    libraries = unique(c(dirname(package$path), session$lib_paths)),
    env = env,
    seed = if (row$type == "examples") 1L,
    timeout = ceiling(max(limit, 1))
  )
}

unit_script <- function(manifest) {
  settings <- manifest$settings
  c(
    as_comment(unit_header(manifest)),
    section("Settings"),
    "# Those libraries that exist here are searched first. To try a fix, add its library in front.",
    "replay_settings <- list(",
    paste0(
      "  ", names(settings), " = ", gsub("\n", "\n  ", vapply(settings, code_text, "")),
      c(rep(",", length(settings) - 1L), "")
    ),
    ")",
    section("Tools: plain R that runs the unit in a new process, and watches how it ends"),
    folder_check,
    pasted_tools(c("unit-run.R", "unit-watch.R", "unit-outcome.R")),
    section("The replay"),
    "replay_recurs <- replay$replay_unit(replay_settings)"
  )
}

unit_header <- function(manifest) {
  recorded <- manifest$recorded
  packages <- manifest$packages
  unit <- manifest$units[nrow(manifest$units), ]
  c(
    describe_unit(manifest),
    paste0("  ", strsplit(recorded$message, "\r\n|[\r\n]")[[1L]]),
    "",
    "Run this script from its folder with source(\"replay.R\"). It does not need valpack.",
    "It runs the unit in a new R process, in a temporary copy of files/, and says whether the",
    "outcome recurs. recorded.log is what the unit printed when it was recorded.",
    "",
    if (manifest$type == "expectations" && manifest$unit != "(load)") {
      sprintf("The unit is files/expectations/%s. files/vocabulary.rds holds E().", manifest$unit)
    } else if (is.na(unit$file)) {
      "The unit's code is in unit.R."
    } else {
      sprintf("The unit is files/tests/%s, and unit.R is its driver.", manifest$unit)
    },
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
