# Makes oq_record(), and its traced forms, which take the same arguments.
recorder <- function(tracing = NULL) {
  function(packages,
           lib.loc = .libPaths(), # nolint: object_name_linter. Named as in library().
           types = "examples", max_topics = NULL, timeout = 600, ...,
           plan = NULL, jobs = NULL, unit_timeout = NULL, donttest = FALSE, sources = NULL,
           not_cran = FALSE, expectations = NULL, env = NULL, writable = NULL, network = TRUE,
           reuse = NULL, baseline = NULL, engine = "local", shard = NULL, dir = NULL,
           quiet = FALSE) {
    check_no_dots(...)
    check_flag(quiet)
    if (!is.null(tracing)) check_traceable(engine, shard, plan)
    if (!is.null(plan)) plan <- follow_plan(read_plan(plan), environment())
    engine <- check_engine(engine)
    if (identical(unit_timeout, Inf)) unit_timeout <- NULL
    settings <- list(
      types = check_choices(types, evidence_types()),
      lib.loc = check_libraries(lib.loc),
      max_topics = if (!is.null(max_topics)) check_count(max_topics),
      timeout = check_seconds(timeout),
      unit_timeout = if (!is.null(unit_timeout)) check_seconds(unit_timeout),
      jobs = if (engine == "local" || !is.null(jobs)) check_jobs(jobs),
      engine = engine,
      donttest = check_flag(donttest),
      sources = if (!is.null(sources)) check_sources(sources),
      not_cran = check_flag(not_cran),
      expectations = check_expectations(expectations, types),
      seed = 1L,
      env = child_variables(env),
      writable = if (!is.null(writable)) check_writable(writable),
      network = check_flag(network)
    )
    settings <- c(settings, baseline_settings(baseline), plan$settings)
    settings$stray_expectations <- stray_expectations(settings$expectations, settings$lib.loc)
    packages <- if (is.null(plan)) {
      locate_packages(check_strings(packages), settings$lib.loc)
    } else {
      planned_packages(plan, settings$lib.loc)
    }
    if (!is.null(shard)) {
      settings <- c(settings, list(shard = check_shard(shard), shard_of = package_names(packages)))
      packages <- take_share(packages, settings)
    }
    dir <- check_run_dir(dir)
    scratch <- local_scratch()
    settings$protection <- engine(rs_best_protection, warden_path(), scratch, settings$network)
    packages <- with_sources(packages, settings$sources, settings$types, scratch)
    packages <- lapply(packages, with_expectations, settings)
    warn_if_unprotected(settings)
    request <- new_request(packages, settings)
    reuse <- if (!is.null(reuse)) reusable_run(reuse, request$session, quiet)
    run <- start_run(dir, request, new_launch(request, scratch, tracing), reuse)
    run_to_end(run, dir, request, quiet)
  }
}

#' Run the code of installed packages and record what happened
#'
#' Runs each package's examples, tests or vignettes in child R processes, as `R CMD check` would,
#' or your own expectations of it, and gives a verdict to every unit: each help topic, file or
#' vignette. Each verdict is written to disk as soon as it is known.
#'
#' @section Verdicts:
#' * `pass`: the code used its package and ran to its end. That shows that it is reachable, not that
#'   its numbers are right.
#' * `fail`: the code raised an error, failed an assertion, crashed, or ended R with a status other
#'   than 0, both in the package's order and alone.
#' * `skip`: there was nothing to run, or it used nothing of its package, for instance because of a
#'   guard such as `interactive()`, or it needs a suggested package that is not installed.
#' * `harness`: valpack could not judge it, for instance because time ran out. It says nothing
#'   about the package.
#'
#' @section Isolation:
#' The children get only the environment variables that R and the usual system libraries need, and
#' a scratch home. On Linux, what they write or delete elsewhere never reaches the disk. The write
#' succeeds and is thrown away, or else it is refused, and a unit that fails for that is `harness`.
#'
#' `$session$protection` says what was in force: `"namespaces"`, `"landlock"` or `"none"`. With
#' `"none"` there is a warning at the start, and a change to a library or a stored run makes the
#' conclusion "Incomplete". This guards against careless code, not hostile code.
#'
#' @section More than one host:
#' With `engine = "future"`, each package is one future. Its journal and logs come back as the
#' future's value and are recorded on arrival, so the hosts need share no file system.
#'
#' A worker must have the same R, valpack, packages, `sources` and `expectations` as this host, at
#' the same paths. One that differs is refused, and the rows name the difference. The units of a
#' worker that is refused or lost are `harness`, with a warning, and [oq_resume()] runs them.
#'
#' @param packages Names of installed packages.
#' @param lib.loc The libraries in which to find `packages`. Their dependencies are looked for
#'   there first, and then in [.libPaths()].
#' @param types The kinds of evidence to collect: any of `"examples"`, `"tests"`, `"vignettes"`,
#'   `"expectations"` and `"reference"`, which is valpack's own known answers; see [oq_reference()].
#' @param max_topics The most help topics to take from each package, counting those without
#'   examples. Topics past the cap get no row.
#' @param timeout Seconds for each package and type: the wall time of its processes, added up.
#'   Second attempts have a budget of their own, of the same size. `Inf` is no limit.
#' @param ... Must be empty.
#' @param plan A plan's file, as [oq_plan()] drafts it. It gives the packages and any other
#'   arguments that it names, and one that contradicts it is an error. The installation is checked
#'   against it first, and its requirements count in the conclusion.
#' @param jobs How many cores to keep busy. The default is the number that this process may use,
#'   and at most 2 under `R CMD check`. While a child sleeps, another may have its core, so up to
#'   `jobs + jobs %/% 2` R processes exist at once. With `engine = "future"` it is the number for
#'   each worker, and the default is what [future::availableCores()] gives there.
#' @param unit_timeout Seconds after which one unit is ended, so that the rest can go on.
#' @param donttest Whether to run code inside `\donttest{}`.
#' @param sources Source tarballs, source folders, or folders that hold either kind, such as a CRAN
#'   mirror's `src/contrib`. A package without installed tests gets them from the source that has
#'   its name and version. They run against the installed package, which is not rebuilt.
#'   Vignettes get the files that lie beside them there, and examples are compared with any output
#'   that is saved in `tests/Examples`.
#' @param not_cran Whether tests run as they would away from CRAN: with `NOT_CRAN` set, and with
#'   tinytest's `at_home`. The caller's own `NOT_CRAN` has no effect.
#' @param expectations For the type `"expectations"`, a folder in which `<package>/*.R` are files of
#'   [E()] calls. Each runs in a process of its own, with the package attached.
#' @param env More environment variables for the children. `c(MODE = "fast")` sets one and records
#'   it. `"DB_PASSWORD"` passes your own by name: its value is masked in all output, and never
#'   stored. `"HOME"` gives the children your real home, to read.
#' @param writable Folders in which the children's writes do reach the disk.
#' @param network `FALSE` leaves the children only a loopback of their own. Where that cannot be
#'   enforced, the run is refused.
#' @param reuse A bundle, a run's folder or a record. A package's rows are carried over from it if
#'   nothing that they depend on has changed: the packages, files and programs that its units used
#'   or looked for, its tests and expectations, R, the settings, the variables and valpack.
#'   Packages with a `fail` or `harness` row always run again.
#' @param baseline A bundle, a run's folder or a record, to compare the results with as
#'   [oq_compare()] does. Each unit whose numbers or structure changed is a gap.
#' @param engine Who runs the packages: `"local"` is this host, and `"future"` is the workers of
#'   [future::plan()]. See "More than one host".
#' @param shard `c(i, n)` runs only share `i` of `n`, for [oq_merge()] to join with the others.
#'   The shares hold whole packages, and are the same on every host.
#' @param dir The folder for the journal and the logs. It must not hold a run already. The default
#'   is a new folder under `tools::R_user_dir("valpack")`; see [oq_runs()].
#' @param quiet Whether to hide the progress messages.
#'
#' @return A list of class `valpack_oq`:
#' * `results`: a tibble with one row for each unit: `package`, `type`, `unit`, `status`,
#'   `message` and `elapsed`, in seconds.
#' * `summary`: a tibble of the counts for each package and type.
#' * `session`: the settings, the children's `env`, the `protection`, the machine, the times, and
#'   `dir`.
#' * `details`: `results` with `reason`, `version`, `path`, `started`, `warnings` (a count),
#'   `log` (a file; see [oq_log()]), `reused` and the `host` that ran or judged the unit.
#' * `attempts`: every attempt at a unit, with its `role` and `host`.
#' * `cases`: one row for each test inside a file. `passed`, `failed` and `skipped` count
#'   assertions. The row of an [E()] also has `label`, `description`, `expected` and `observed`.
#' * `reached`: each `function`, method or object of its package that a passed `unit` used, in which
#'   `case`, and whether the use was `direct`, by the unit's own code.
#' * `exports`: each export's `evidence`: `"checked"` by a case whose assertions passed, `"run"` by
#'   other code of a passed unit, or `"not_reached"`.
#' * `suites`: where each package's tests, vignettes and expectations came from: `origin`, `path`
#'   and `sha256`.
#' * `packages`: each package and dependency: `version`, `path`, `origin`, `built`, the `sha256` of
#'   its files, and whether it was `requested` and whether it `changed` during the run.
#' * `installation`, only with a `plan`: the checks of [oq_installation()].
#' * `requirements`, only with a `plan`: each `id` and `text`, with its `outcome`: `"met"`,
#'   `"failed"` or `"no evidence"`. `requirement_links` has the units and cases behind that.
#' * `drift`, only with a `baseline`: the `results`, `causes` and `set_aside` of [oq_compare()].
#'
#' Errors have the class `valpack_error`.
#' @export
#' @examples
#' oq <- oq_record("splines", max_topics = 3, dir = tempfile())
#' oq
#' oq$results
#' @examplesIf requireNamespace("future", quietly = TRUE)
#'
#' before <- future::plan(future::multisession, workers = 2)
#' oq <- oq_record(c("splines", "stats4"), max_topics = 2, engine = "future", dir = tempfile())
#' future::plan(before)
#' oq$details[c("package", "unit", "status", "host")]
oq_record <- recorder()

check_traceable <- function(engine, shard, plan) {
  if (!identical(engine, "local") || !is.null(shard)) {
    abort("Tracing runs on this host only, with no {.arg engine} or {.arg shard}.", "argument")
  }
  if (!is.null(plan)) abort("Tracing takes the names of packages, and no {.arg plan}.", "argument")
}

evidence_types <- function() engine(rs_evidence_types)

check_jobs <- function(jobs) {
  if (!is.null(jobs)) return(check_count(jobs, most = 1024L))
  cores <- engine(rs_available_cores)
  limit_is_set <- !tolower(Sys.getenv("_R_CHECK_LIMIT_CORES_")) %in% c("", "false")
  if (limit_is_set || nzchar(Sys.getenv("_R_CHECK_PACKAGE_NAME_"))) min(cores, 2L) else cores
}

check_run_dir <- function(dir) {
  if (is.null(dir)) new_run_dir() else absolute_path(check_string(dir))
}

absolute_path <- function(path) {
  path <- path.expand(path)
  if (startsWith(path, "/")) path else file.path(getwd(), path)
}
