# Runs the library with one job, with four, and with a kill and a resume, and names each unit whose
# status differs. A run that is in the output folder already is finished, and not made again.

here <- dirname(sub("--file=", "", grep("^--file=", commandArgs(), value = TRUE)))
for (file in c("common.R", "subjects.R")) source(file.path(here, file))

subjects <- list(examples = packages, tests = suites, vignettes = packages)

run <- function(type, jobs, dir) {
  if (dir.exists(dir)) return(valpack::oq_resume(dir, jobs = jobs, quiet = TRUE))
  valpack::oq_record(
    subjects[[type]],
    types = type, sources = if (type == "tests") output("sources"),
    timeout = 3600, jobs = jobs, dir = dir, quiet = TRUE
  )
}

kill_after <- function(rows, type, dir) {
  journal <- file.path(dir, "journal.jsonl")
  count <- function() sum(startsWith(readLines(journal, warn = FALSE), "{\"entry\":\"attempt\""))
  caller <- parallel::mcparallel(run(type, 2L, dir))
  while (!file.exists(journal) || count() < rows) Sys.sleep(2)
  tools::pskill(caller$pid, tools::SIGKILL)
  suppressWarnings(parallel::mccollect(caller))
}

differing <- function(type) {
  dir <- function(name) output("repeats", paste(type, name, sep = "-"))
  runs <- list(four = run(type, 4L, dir("four")), one = run(type, 1L, dir("one")))
  if (!dir.exists(dir("resumed"))) kill_after(nrow(runs$one$attempts) / 2, type, dir("resumed"))
  runs$resumed <- run(type, 2L, dir("resumed"))
  rows <- data.frame(runs$one$results[1:3], lapply(runs, function(oq) oq$results$status))
  rows[rows$one != rows$four | rows$one != rows$resumed, ]
}

rows <- do.call(rbind, lapply(names(subjects), differing))
print(rows, row.names = FALSE)
quit(status = as.integer(nrow(rows) > 0L))
