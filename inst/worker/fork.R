# The template's one job: to fork itself into a child, which then moves into a home of its own.

fork_child <- function() {
  home <- Sys.readlink(file.path(the$home, "next"))
  paths <- c(file.path(the$programs, "valpack-warden"), file.path(the$home, "script.R"), home)
  warden <- .C(the$fork_library$valpack_fork, paths, pid = 0L)$pid
  if (warden < 0L) stop("R could not be forked.")
  if (warden > 0L) send("forked", warden = warden) else move_into(home)
}

# R loads each at its first use. The worker needs most, and the rest serve printing and data frames.
common_functions <- c(
  ".packages", ".POSIXct", ".rmpkg", "addTaskCallback", "aperm", "aperm.default", "apply",
  "as.function", "as.function.default", "as.octmode", "body", "body<-", "dir.create", "dyn.unload",
  "enquote", "Filter", "findRestart", "flush", "flush.connection", "geterrmessage",
  "getTaskCallbackNames", "globalCallingHandlers", "iconv", "inherits", "intToUtf8", "is.primitive",
  "isRestart", "loadedNamespaces", "lockBinding", "logical", "match.call", "Negate", "removeSource",
  "rm", "RNGkind", "set.seed", "setwd", "simpleWarning", "sink", "sink.number", "stderr", "stdout",
  "strtoi", "sys.call", "Sys.time", "tryInvokeRestart", "union", "utf8ToInt", "withRestarts",
  "writeLines",
  "..deparseOpts", ".deparseOpts", "[.data.frame", "[[.data.frame", "as.data.frame", "cat",
  "data.frame", "deparse", "deparse1", "format.default", "order", "print", "print.default"
)

boot_template <- function() {
  boot()
  the$fork_library <- dyn.load(file.path(the$programs, "valpack-fork"))
  load_probe()
  add_steps()
  # What R does once, and nearly every child would: loading functions and font metrics.
  as.list(asNamespace("compiler"), all.names = TRUE)
  mget(common_functions, asNamespace("utils"), inherits = TRUE, ifnotfound = list(NULL))
  mget(unlist(readers), asNamespace("utils"), inherits = TRUE)
  grDevices::pdf(NULL, encoding = "ISOLatin1")
  graphics::par(no.readonly = TRUE)
  grDevices::dev.off()
  # Each child then makes its own.
  unlink(tempdir(), recursive = TRUE, expand = FALSE)
  invisible()
}

move_into <- function(home) {
  the$home <- home
  the$pid <- Sys.getpid()
  dyn.unload(the$fork_library[["path"]])
  setwd(file.path(home, "start"))
  the$work <- the$start <- getwd()
  Sys.setenv(TMPDIR = file.path(home, "tmp"), PWD = the$work)
  tempdir(check = TRUE)
}
