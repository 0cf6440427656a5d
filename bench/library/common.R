# What the scripts share. Each is called as `Rscript <script> <output folder> [<package>...]`.

arguments <- commandArgs(trailingOnly = TRUE)
output <- function(...) file.path(arguments[[1L]], ...)

listed <- function(name) {
  packages <- setdiff(readLines(file.path(here, name)), readLines(file.path(here, "heavy.txt")))
  if (length(arguments) > 1L) intersect(packages, arguments[-1L]) else packages
}

findings_file <- function(package, type) output("check", paste0(package, "-", type, ".rds"))

# valpack's rows. `chosen` marks every fail and harness row, and 200 of the others.
recorded_rows <- function() {
  types <- Filter(function(type) dir.exists(output(type)), c("examples", "tests"))
  records <- lapply(output(types), valpack::oq_read)
  rows <- as.data.frame(do.call(rbind, lapply(records, `[[`, "details")))
  suites <- do.call(rbind, lapply(records, `[[`, "suites"))
  is_installed <- rows$package %in% suites$package[suites$origin == "installed"]
  rows$suite <- file.path(ifelse(is_installed, rows$path, output("sources", rows$package)), "tests")

  # Ordering by a seeded hash draws nearly the same sample when a few rows change.
  rows$chosen <- rows$status %in% c("fail", "harness")
  lots <- cli::hash_sha256(paste("seed 1", rows$package, rows$type, rows$unit))
  rows$chosen[utils::head(order(rows$chosen, lots, method = "radix"), 200L)] <- TRUE
  rows
}
