# What the scripts share. Each is called as `Rscript <script> <output folder> [<package>...]`.

arguments <- commandArgs(trailingOnly = TRUE)
output <- function(...) file.path(arguments[[1L]], ...)

findings_file <- function(package, type) output("check", paste0(package, "-", type, ".rds"))

# A record's rows, each with the folder that holds its package's tests.
rows_of <- function(folder) {
  record <- valpack::oq_read(folder)
  rows <- as.data.frame(record$details)
  is_installed <- rows$package %in% record$suites$package[record$suites$origin == "installed"]
  rows$suite <- file.path(ifelse(is_installed, rows$path, output("sources", rows$package)), "tests")
  rows$record <- basename(folder)
  rows
}

# valpack's latest rows. `chosen` marks every fail and harness row, and 200 of the others.
recorded_rows <- function() {
  rows <- do.call(rbind, lapply(dir(output("records"), full.names = TRUE), rows_of))
  rows <- rows[rows$record == stats::ave(rows$record, rows$package, rows$type, FUN = max), ]

  # Ordering by a seeded hash draws nearly the same sample when a few rows change.
  rows$chosen <- rows$status %in% c("fail", "harness")
  lots <- cli::hash_sha256(paste("seed 1", rows$package, rows$type, rows$unit))
  rows$chosen[utils::head(order(rows$chosen, lots, method = "radix"), 200L)] <- TRUE
  rows
}
