# R runs this in src/ to install what was compiled.

local({
  install <- function(file, folder) {
    folder <- file.path(R_PACKAGE_DIR, folder)
    dir.create(folder, recursive = TRUE, showWarnings = FALSE)
    stopifnot(file.copy(file, folder, overwrite = TRUE))
  }
  install(c(paste0("valpack", SHLIB_EXT), Sys.glob("symbols.rds")), paste0("libs", R_ARCH))
  install("valpack-warden", "bin")

  # Compiled here once, or else R's JIT would compile it again in every child process.
  worker <- new.env(parent = baseenv())
  for (file in Sys.glob("../inst/worker/*.R")) {
    compiled <- tempfile()
    utils::capture.output(compiler::cmpfile(file, compiled, options = list(suppressAll = TRUE)))
    compiler::loadcmp(compiled, worker)
  }
  saveRDS(worker, file.path(R_PACKAGE_DIR, "bin", "worker.rds"), compress = FALSE)
})
