# R runs this in src/ to install what was compiled.

local({
  install <- function(file, folder) {
    folder <- file.path(R_PACKAGE_DIR, folder)
    dir.create(folder, recursive = TRUE, showWarnings = FALSE)
    stopifnot(file.copy(file, folder, overwrite = TRUE))
  }
  install(c(paste0("valpack", SHLIB_EXT), Sys.glob("symbols.rds")), paste0("libs", R_ARCH))
  install(c("valpack-warden", "valpack-probe", Sys.glob("valpack-fork")), "bin")

  # Compiled here once, or else R's JIT would compile it again in every child process.
  compile <- function(patterns) {
    env <- new.env(parent = baseenv())
    for (file in Sys.glob(patterns)) {
      compiled <- tempfile()
      utils::capture.output(compiler::cmpfile(file, compiled, options = list(suppressAll = TRUE)))
      compiler::loadcmp(compiled, env)
    }
    env
  }
  worker <- compile(c("../R/package-exports.R", "../R/trace-functions.R", "../inst/worker/*.R"))
  # As bytes, so that only the children that use them pay for unpacking them.
  tracer <- paste0("trace-", c("functions", "instrument", "places", "quoting", "tracer"))
  tracer <- sprintf("../R/%s.R", c("conditions", "engine", "extendr-wrappers", tracer))
  worker$packed_tracer <- serialize(compile(tracer), NULL)
  worker$packed_vocabulary <- serialize(compile(c("../R/conditions.R", "../R/expect-*.R")), NULL)
  saveRDS(worker, file.path(R_PACKAGE_DIR, "bin", "worker.rds"), compress = FALSE)
})
