# Runs the library twice, and names each unit whose status or results differ. One run has one job.
# The other has four, another user, date and path to the library, and is killed and resumed. It has
# the first as its baseline.
# A run that is in the output folder already is finished, and not made again. This needs root.

here <- dirname(sub("--file=", "", grep("^--file=", commandArgs(), value = TRUE)))
for (file in c("common.R", "subjects.R")) source(file.path(here, file))

subjects <- list(tests = suites, examples = packages, vignettes = packages)
seconds_to_kills <- c(100, 100)

# As deep as the real one, since Debian's packages have relative links to other folders.
moved_library <- "/usr/local/lib/R"
stopifnot(system2("mount", c("--bind", "/usr/lib/R/site-library", moved_library)) == 0L)
dir.create(output("repeats"), showWarnings = FALSE)
Sys.chmod(output("repeats"), "777", use_umask = FALSE)

folder <- function(type, name) output("repeats", paste(type, name, sep = "-"))

later <- c(LD_PRELOAD = output("repeats", "later.so"))
stopifnot(system2("cc", c("-shared", "-fPIC", "-o", later, file.path(here, "later.c"))) == 0L)

start <- function(type, name, jobs, ..., prefix = NULL) {
  dir <- folder(type, name)
  code <- if (dir.exists(dir)) {
    bquote(valpack::oq_resume(.(dir), jobs = .(jobs), quiet = TRUE))
  } else {
    as.call(list(
      quote(valpack::oq_record), subjects[[type]], types = type, sources = output("sources"),
      timeout = 3600, jobs = jobs, dir = dir, quiet = TRUE, ...
    ))
  }
  script <- tempfile(name, output("repeats"))
  writeLines(deparse(call("invisible", code)), script)
  command <- c(prefix, "Rscript", script)
  processx::process$new(command[[1L]], command[-1L], stdout = "", stderr = "", wd = "/tmp")
}

start_other <- function(type) {
  home <- output("repeats", "home")
  system2("install", c("-d", "-o", "nobody", home))
  start(type, "four", 4L, baseline = folder(type, "one"), env = later, prefix = c(
    "setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups",
    "env", paste0(c("HOME=", "TMPDIR="), home), paste0("R_LIBS_SITE=", moved_library),
    paste0(names(later), "=", later)
  ))
}

# Some tests count the variables, so both runs have as many.
first <- lapply(names(subjects), start, "one", 1L, env = c(LD_PRELOAD = ""))
for (process in first) process$wait()
for (type in names(subjects)) {
  for (seconds in if (!dir.exists(folder(type, "four"))) seconds_to_kills) {
    start_other(type)$wait(1000 * seconds)$signal(tools::SIGKILL)
    Sys.sleep(2)
  }
  start_other(type)$wait()
}

count_differences <- function(type) {
  comparison <- valpack::oq_compare(folder(type, "one"), folder(type, "four"))
  print(comparison, n = Inf)
  nrow(comparison$units)
}
quit(status = as.integer(sum(vapply(names(subjects), count_differences, 0L)) > 0L))
