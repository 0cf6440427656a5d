# Seeds defects into the packages that the reference suite covers, and counts those that it catches
# with no baseline. Whether a defect matters is decided by bench/reference/oracle.R.
#
# SEED draws other defects. EXAMPLES=false leaves out the packages' examples, which cost the most.

source("bench/defects/seed.R")
source("bench/reference/sites.R")
source("bench/reference/oracle.R")

seed <- as.integer(Sys.getenv("SEED", "2"))
with_examples <- as.logical(Sys.getenv("EXAMPLES", "true"))
wanted <- c(stats = 60, survival = 20, nlme = 20, MASS = 10, lme4 = 10, mmrm = 10, emmeans = 10)
packages <- Filter(function(name) nzchar(system.file(package = name)), names(wanted))
# A change in the fourth significant digit.
matters_from <- 1e-4

# Compiling each edited function would cost more than running it.
invisible(compiler::enableJIT(0L))
invisible(loadNamespace("valpack"))

# What is tolerated as `bad` in the sound package is no catch, so only an unmet E() counts.
file_fails <- function(file) {
  results <- valpack::run_expectations(dirname(file), paste0("^", basename(file), "$"))
  any(vapply(results, function(result) !length(result$matches), NA))
}

example_scripts <- function(package) {
  pages <- tools::Rd_db(package)
  scripts <- file.path(tempdir(), paste0(package, "-", basename(names(pages))))
  Map(tools::Rd2ex, pages, scripts, commentDonttest = TRUE)
  scripts[file.exists(scripts)]
}

# As in tools::testInstalledPackage(), an example fails if it raises an error.
example_fails <- function(script) {
  setwd(tempdir())
  grDevices::pdf(NULL)
  set.seed(1)
  run <- function() suppressMessages(suppressWarnings(source(script, print.eval = TRUE)))
  inherits(try(run(), silent = TRUE), "try-error")
}

# Only the tasks that run a site can notice a defect there.
tasks_at <- function(number, runs) which(vapply(runs, function(run) number %in% run$sites, NA))

# A crash, or a run that does not end, is noticed too.
notices <- function(site, tasks, fails) {
  length(tasks) > 0L && in_fork(timeout = 900, {
    seed_site(site)
    !is.na(Position(function(task) !isFALSE(in_fork(fails(task))), tasks))
  })
}

# "error", or how far the quoted numbers moved.
effect_of <- function(site, analyses, sound) {
  seeded <- in_fork(timeout = 20, {
    seed_site(site)
    lapply(analyses, quoted_by)
  })
  if (is.null(seeded) || any(vapply(seeded, is.null, NA))) return("error")
  change <- max(unlist(Map(largest_change, sound, seeded)))
  if (change >= matters_from) "changed" else if (change > 0) "slight" else "none"
}

# Tries the sites that the oracle runs, in random order, until enough of them matter.
draw <- function(package, sites) {
  sound <- lapply(analyses[[package]], quoted_by)
  runs <- sites_run_by(analyses[[package]], quoted_by, sites)
  stopifnot(lengths(sound) > 0L, identical(sound, lapply(runs, `[[`, "outcome")))
  set.seed(seed)
  effects <- character()
  for (number in sample(sort(unique(unlist(lapply(runs, `[[`, "sites")))))) {
    at <- tasks_at(number, runs)
    effect <- effect_of(sites[[number]], analyses[[package]][at], sound[at])
    effects[[as.character(number)]] <- effect
    if (sum(effects == "changed") == wanted[[package]]) break
  }
  data.frame(package, number = as.integer(names(effects)), effect = unname(effects))
}

# Tasks that fail on the sound package are left out, and counted.
noticed_by <- function(tasks, fails, sites) {
  runs <- sites_run_by(tasks, fails, sites)
  is_sound <- vapply(runs, function(run) isFALSE(run$outcome), NA)
  noticed <- function(k) notices(sites[[k]], tasks[is_sound][tasks_at(k, runs[is_sound])], fails)
  list(caught = vapply(seq_along(sites), noticed, NA), left_out = sum(!is_sound))
}

try_package <- function(package) {
  suppressMessages(library(package, character.only = TRUE))
  sites <- sites_in(package)
  rows <- draw(package, sites)
  rows$kind <- vapply(sites[rows$number], `[[`, "", "kind")
  rows$name <- vapply(sites[rows$number], `[[`, "", "name")
  rows$code <- substr(vapply(sites[rows$number], describe_site, ""), 1L, 60L)
  rows$examples <- rows$suite <- FALSE
  matter <- rows$effect == "changed"

  files <- Sys.glob(file.path("inst/reference", package, "*.R"))
  suite <- noticed_by(files, file_fails, sites[rows$number[matter]])
  stopifnot(suite$left_out == 0L)
  rows$suite[matter] <- suite$caught
  if (with_examples) {
    scripts <- example_scripts(package)
    examples <- noticed_by(scripts, example_fails, sites[rows$number[matter]])
    rows$examples[matter] <- examples$caught
    message(package, ": ", examples$left_out, " of ", length(scripts), " examples fail anyway")
  }
  rows
}

rows <- do.call(rbind, lapply(packages, function(name) in_fork(try_package(name), timeout = 3600)))

cat(sprintf("\n%s, seed %d. What the %d defects did:\n", R.version.string, seed, nrow(rows)))
print(table(rows$kind, rows$effect))
rows <- rows[rows$effect == "changed", ]
counts <- cbind(changed = 1L, suite = rows$suite, examples = if (with_examples) rows$examples)
cat("\nOf those that changed a quoted result, these were caught:\n")
print(rbind(rowsum(counts, rows$package), rowsum(counts, rows$kind), all = colSums(counts)))
cat("\nThe suite missed:\n")
cat(with(rows[!rows$suite, ], sprintf("  %s::%s  %s\n", package, name, code)), sep = "")
quit(status = as.integer(mean(rows$suite) < 0.9))
