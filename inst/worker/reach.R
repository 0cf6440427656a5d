# Notes what a unit uses of its package. The counts are in a file that forks and other R processes
# share; rust/probe keeps them. reach-functions.R and reach-objects.R make the package count.

# `functions` has the name of each that is armed, and whether it is an S7 method.
watch <- list2env(list(functions = new.env()))

counter_name <- ".valpack_enter"

# arm() fills in the name.
counting_step <- step_with(counter_name, function(found) {
  as.call(list(.External2, found, as.call(list(quote, NULL))))
})

# Returns whether the table is there to count in. R would only print an error in a hook, and go on.
watch_package <- function(package, path, table, guarded = own_work) {
  load_probe()
  callers <- as.pairlist(lapply(1:32, function(up) as.call(list(parent.frame, up))))
  if (!.Call(probe$open, table, callers)) return(FALSE)
  watch$package <- package
  watch$path <- normalizePath(path)
  assign(counter_name, probe$enter, .AutoloadEnv)
  add_step("lazyLoadDBexec", baseenv(), function() watch_database(parent.frame()))
  setHook(packageEvent(package, "onLoad"), function(...) guarded(watch_namespace(is_fresh = TRUE)))
  if (isNamespaceLoaded(package)) watch_namespace(is_fresh = FALSE)
  TRUE
}

start_watching <- function(batch) {
  table <- file.path(the$home, "reach")
  watch$may_pause <- is.null(batch$tracing)
  if (!watch_package(batch$package, batch$path, table)) stop("cannot write ", table)
  for (event in c("onLoad", "attach")) {
    setHook(packageEvent(batch$package, event), function(...) report_reads("loading"))
  }
  # Any R uses R's own packages, just by starting.
  if (!batch$is_part_of_r) watch_other_processes(batch, table)
}

# The engine sees which files are read. This tells it what for, since the last time.
report_reads <- function(motive) {
  if (!is_watching() || is.null(the$unit) || is_forked()) return()
  own_work({
    send("read", motive = motive)
    receive("ping")
  })
}

is_watching <- function() !is.null(watch$package)

# For two kinds of use that are too rare to watch for in all code.
watch_names_in <- function(code) {
  if (!is_watching()) return()
  watch_routines(code)
  rearm_objects_named_in(code)
}

# Until the loading is over, watched functions find no counter.
suspend_counting <- function() {
  if (!is_watching() || bindingIsActive(counter_name, .AutoloadEnv)) return()
  rm(list = counter_name, envir = .AutoloadEnv)
  makeActiveBinding(counter_name, env = .AutoloadEnv, function() {
    if (is_loading()) return(NULL)
    rm(list = counter_name, envir = .AutoloadEnv)
    assign(counter_name, probe$enter, .AutoloadEnv)
  })
}

# Takes the counts since the last time as one part of the unit, and returns its number, or NULL.
end_part <- function(only_direct = FALSE) {
  unit <- the$unit
  if (!is_watching() || is.null(unit) || is_forked()) return(NULL)
  counts <- take_counts()
  if (only_direct) counts <- counts[, counts[2L, ] == 1, drop = FALSE]
  if (!length(counts)) return(NULL)
  # Taking the list out first lets R grow it in place.
  parts <- unit$parts
  unit$parts <- NULL
  parts[[length(parts) + 1L]] <- counts
  unit$parts <- parts
  length(parts)
}

# A column for each name: its row in the table, whether it was direct, and how often.
take_counts <- function() {
  if (!is_watching()) return(NULL)
  rearm_objects()
  `dim<-`(counts <- .Call(probe$take), c(3L, length(counts) %/% 3L))
}

# For code that only finds out whether other code is to run.
note_as_asking <- function(part) {
  report_reads("asking")
  if (!is.null(part)) the$unit$asking <- c(the$unit$asking, part)
}

# What the unit has used: `name`, `direct`, `calls`, `is_asking`, and the `case`'s number or 0.
uses_of <- function(unit) {
  cases <- reported_cases(unit$cases)
  case_of_part <- integer(length(unit$parts))
  parts <- lapply(cases, `[[`, "parts")
  case_of_part[unlist(parts)] <- rep(seq_along(cases), lengths(parts))
  part <- rep(seq_along(unit$parts), lengths(unit$parts) %/% 3L)
  counts <- matrix(as.double(unlist(unit$parts)), nrow = 3L)
  list(
    name = .Call(probe$names, counts[1L, ]), direct = counts[2L, ] == 1,
    calls = counts[3L, ], case = case_of_part[part], is_asking = part %in% unit$asking
  )
}

reach_to_report <- function(uses) {
  if (is.null(uses)) return(NULL)
  used <- sub(object_mark, "", uses$name, fixed = TRUE)
  names <- unique(used)
  names <- names[byte_order(names)]
  flags <- c(",false,false]", ",true,false]", ",false,true]", ",true,true]")
  flags <- flags[1L + uses$direct + 2L * uses$is_asking]
  hits <- paste0("[", match(used, names) - 1L, ",", uses$case, flags, recycle0 = TRUE)
  list(names = as_json_array(json_strings(names)), hits = as_json_array(hits))
}
