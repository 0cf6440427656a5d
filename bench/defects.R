# Changes one constant of a real package by a thousandth, many times over, and counts who notices.
# What a defect really changed is found without valpack, by bench/defects/observe.R.

source("bench/measure.R")
source("bench/defects/seed.R")

packages <- readLines("bench/defect-packages.txt")
defects_each <- 11L
tolerance <- 1.5e-8

in_parallel <- function(items, work) {
  done <- parallel::mclapply(stats::setNames(nm = items), work, mc.cores = 2L)
  for (one in done) if (inherits(one, "try-error")) stop(one)
  done
}

# NULL if R crashed or did not end.
observe <- function(package, lib = "") {
  file <- tempfile()
  system2(
    "Rscript", c("bench/defects/observe.R", package, file),
    env = paste0("R_LIBS=", lib), stdout = FALSE, stderr = FALSE, timeout = 30
  )
  if (file.exists(file)) readRDS(file)
}

# Less than a millionth of a millionth of the largest number is taken for rounding.
are_same_numbers <- function(old, new) {
  if (length(old) != length(new) || !identical(is.finite(old), is.finite(new))) return(FALSE)
  new <- new[is.finite(new)]
  old <- old[is.finite(old)]
  all(abs(new - old) <= pmax(tolerance * abs(old), 1e-12 * max(abs(old), 1)))
}

is_same <- function(old, new) {
  identical(old$printed, new$printed) && length(old$numbers) == length(new$numbers) &&
    all(unlist(Map(are_same_numbers, old$numbers, new$numbers)))
}

# Leaves out the expressions that differ between two runs of the sound package, as times do.
changed_topics <- function(sound, again, seeded) {
  differs <- function(topic) {
    others <- function(run) `length<-`(c(list(), run[[topic]]), length(sound[[topic]]))
    same_as <- function(run) as.logical(Map(is_same, sound[[topic]], others(run)))
    any(same_as(again) & !same_as(seeded))
  }
  Filter(differs, names(sound))
}

peer_notices <- function(package, lib) {
  code <- "q(status = tools::testInstalledPackage('%s', '%s', tempdir(), 'examples'))"
  code <- sprintf(code, package, lib)
  variables <- paste0("R_LIBS_USER=", lib)
  system2("Rscript", c("-e", shQuote(code)), FALSE, FALSE, env = variables, timeout = 30) != 0L
}

sound <- record(packages)
observed <- in_parallel(packages, observe)
set.seed(1)
defects <- lapply(stats::setNames(nm = packages), draw_defects, sound$reached, defects_each)

# Each round has a library in which every package has one defect, while it has constants left.
try_round <- function(round) {
  packages <- packages[lengths(defects) >= round]
  lib <- tempfile()
  dir.create(lib)
  for (package in packages) seed_defect(package, defects[[package]][[round]], lib)
  comparison <- valpack::oq_compare(sound, record(packages, lib.loc = lib, timeout = 30))
  reported <- rbind(comparison$results[1:3], comparison$units[1:3])
  do.call(rbind, in_parallel(packages, function(package) {
    before <- observed[[package]]
    seeded <- observe(package, lib)
    changed <- changed_topics(before, before, seeded)
    if (length(changed)) changed <- changed_topics(before, observe(package), seeded)
    units <- reported$unit[reported$package == package]
    data.frame(
      package, round, code = defects[[package]][[round]]$code,
      changed = length(changed) > 0L, valpack = length(units) > 0L,
      peer = length(changed) > 0L && peer_notices(package, lib),
      topics = length(changed), missed = toString(setdiff(changed, units))
    )
  }))
}
rows <- do.call(rbind, lapply(seq_len(defects_each), try_round))

cat(sprintf("\n%d defects in %d packages\n", nrow(rows), length(packages)))
counts <- with(rows, cbind(
  seeded = 1L, changed, "valpack noticed" = changed & valpack, "peer noticed" = peer,
  "only valpack saw" = valpack & !changed
))
print(rowsum(counts, rows$code))
cat("\nOf", sum(rows$topics), "changed topics, these were not reported:\n")
print(rows[nzchar(rows$missed), c("package", "round", "valpack", "missed")], row.names = FALSE)
quit(status = as.integer(any(rows$changed & !rows$valpack)))
