# Sees when an expression takes something from outside its unit, so that a comparison can set aside
# what is bound to differ.

readers <- list(
  clock = c("Sys.time", "Sys.Date", "date", "proc.time", "gc.time", "file.info", "file.mtime"),
  machine = c(
    "Sys.getpid", "Sys.info", "Sys.getenv", "gc", "memory.profile", "Cstack_info", "tracemem",
    "search", "searchpaths", "loadedNamespaces", "getLoadedDLLs", "showConnections", "system",
    "system2", "sessionInfo", "summaryRprof"
  )
)

watch_readers <- function() lapply(unlist(readers), watch_reader)

# Each is put behind a promise, which also works for a primitive, and costs only its first use.
watch_reader <- function(name) {
  env <- if (is.null(baseenv()[[name]])) attached("utils") else baseenv()
  fun <- env[[name]]
  if (is.null(fun)) return()
  rebind(name, env, delayedAssign(name, assign.env = env, {
    the$spent_readers <- c(the$spent_readers, name)
    if (!is_loading()) the$readings <- c(the$readings, name)
    fun
  }))
}

watch_secrets <- function(secrets) {
  if (!length(secrets)) return()
  add_step("Sys.getenv", baseenv(), function() {
    names <- parent.frame()$x
    if (is.null(names) || is.character(names) && any(names %in% secrets)) the$read_secret <- TRUE
  })
}

# What was read since the last time.
take_readings <- function() {
  if (is.null(the$spent_readers) && is.null(the$read_secret)) return(NULL)
  readings <- lapply(readers, function(names) names[names %in% the$readings])
  readings$secret <- the$read_secret
  lapply(the$spent_readers, watch_reader)
  the$spent_readers <- the$readings <- the$read_secret <- NULL
  readings
}
