# Runs packages on the queue with tracing on, and gathers what the children leave.

# Returns `details` and `packages` of the traced run, the `sites` of each package that loaded, and
# the traces of the `attempts` that the rows show. The run itself is no evidence, and is not kept.
traced_run <- function(tracing, packages, ...) {
  tracing$folder <- local_scratch()
  # Under a path of its own, or else a child that loads valpack would unload it.
  tracing$library <- file.path(tracing$folder, "valpack.so")
  file.symlink(getLoadedDLLs()$valpack[["path"]], tracing$library)
  oq <- recorder(tracing)(packages, ..., dir = file.path(tracing$folder, "run"))

  shown <- oq$attempts[oq$attempts$log %in% oq$details$log, ]
  key <- function(attempt) paste(attempt$package, attempt$type, attempt$unit, attempt$attempt)
  attempts <- lapply(list.files(tracing$folder, "^attempt-[^-]*$", full.names = TRUE), read_trace)
  rank <- match(vapply(attempts, key, ""), key(shown))
  files <- file.path(tracing$folder, paste0("sites-", unique(packages)))
  list(
    details = oq$details[oq$details$unit != "(attach)", ],
    packages = oq$packages, session = oq$session[names(oq$session) != "dir"],
    sites = lapply(rlang::set_names(files, unique(packages))[file.exists(files)], read_trace),
    attempts = attempts[order(rank, na.last = NA)]
  )
}
