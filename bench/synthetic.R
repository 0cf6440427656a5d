# Libraries of any size, for the benchmarks of scale.

source("tests/testthat/helper-packages.R")

# One help topic in five has an example, and one in a thousand fails.
install_model <- function(topics) {
  examples <- ifelse(seq_len(topics) %% 5L == 0L, "sqrt(2)", "# none")
  examples[[topics]] <- if (topics > 100L) "stop('no')" else "sqrt(2)"
  names(examples) <- sprintf("topic%d", seq_len(topics))
  file.path(install_package("model", as.list(examples), code = character()), "model")
}

# Copies of the model under other names, since installing each would take hours.
synthetic_library <- function(packages, topics) {
  model <- install_model(topics)
  lib <- tempfile("lib")
  for (name in sprintf("copy%d", seq_len(packages))) {
    folder <- file.path(lib, name)
    dir.create(folder, recursive = TRUE)
    file.copy(file.path(model, c("DESCRIPTION", "NAMESPACE", "Meta", "help")), folder, TRUE, TRUE)
    named <- Sys.glob(file.path(folder, "help", "model.*"))
    file.rename(named, file.path(folder, "help", sub("model", name, basename(named))))
    meta <- readRDS(file.path(folder, "Meta", "package.rds"))
    meta$DESCRIPTION[["Package"]] <- name
    saveRDS(meta, file.path(folder, "Meta", "package.rds"))
  }
  lib
}
