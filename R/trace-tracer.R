# A tracer is the live end of instrumented code: it takes the hits, and tells tests apart.

# `is_test_call` picks the calls that a recorded stack keeps.
new_tracer <- function(record_tests, is_test_call = NULL) {
  list2env(parent = emptyenv(), c(engine(rs_trace_reserve), list(
    record_tests = record_tests, is_test_call = is_test_call, door = new_door(),
    pid = Sys.getpid(), spool = tempfile("stacks"), is_entering = FALSE
  )))
}

# Instrumented code calls `door$list()`, which is the counter while the trace lasts. The door looks
# like base's namespace, which R serializes by name. So a function that is saved or sent to another
# process takes nothing of ours along, and calls the harmless list() there.
new_door <- function() {
  list2env(list(list = list, .__NAMESPACE__. = list2env(list(spec = c(name = "base")))))
}

through_door <- function(tracer, ...) as.call(list(call("$", tracer$door, quote(list)), ...))

# The call that counts a hit. The engine asks the calling frame how deep the stack is. Code in an
# argument runs above its own frame, so it needs one more, which is then left out of the count.
hit_call <- function(tracer, site, is_in_argument) {
  if (!tracer$record_tests) return(through_door(tracer, tracer$count, tracer$number, site))
  hit <- through_door(tracer, tracer$record, tracer$number, site, as.integer(is_in_argument))
  if (is_in_argument) as.call(list(call("function", NULL, hit))) else hit
}

start_tracer <- function(tracer, sites, max_hits) {
  enter <- function(entry) enter_code(tracer, entry)
  engine(rs_trace_open, tracer$number, sites, if (tracer$record_tests) max_hits else 0L, enter)
  forget_tests(tracer)
  tracer$door$list <- if (tracer$record_tests) .External2 else .Call
}

stop_tracer <- function(tracer) {
  tracer$door$list <- list
  rs_trace_close(tracer$number)
  unlink(tracer$spool, recursive = TRUE)
}

forget_tests <- function(tracer) {
  tracer$anchor <- .Machine$integer.max
  tracer$anchor_frame <- tracer$calls <- NULL
  tracer$stacks <- list()
  tracer$latest <- new.env()
}

# Traced code has been entered from outside, in the frame with the number `entry`. The test goes on
# for as long as its anchor: the innermost call that has a place in some source.
enter_code <- function(tracer, entry) {
  # A finalizer may run traced code at any step below. Its hits then join the present test.
  if (tracer$is_entering) return()
  tracer$is_entering <- TRUE
  on.exit(tracer$is_entering <- FALSE)
  goes_on <- tracer$anchor <= entry && identical(sys.frame(tracer$anchor), tracer$anchor_frame)
  test <- rs_trace_enter(tracer$number, entry, sys.frame(entry), !goes_on)
  if (goes_on || test == 0L) return()

  calls <- sys.calls()[seq_len(entry)]
  if (!identical(calls, tracer$calls)) read_stack(tracer, calls)
  tracer$anchor_frame <- sys.frame(tracer$anchor)
  keep_stack(tracer, test)
}

read_stack <- function(tracer, calls) {
  kept <- if (!is.null(tracer$is_test_call)) which(vapply(calls, tracer$is_test_call, NA))
  kept <- if (length(kept)) union(kept, length(calls)) else seq_along(calls)
  places <- lapply(calls[kept], attr, "srcref")
  last <- max(0L, which(lengths(places) > 0L))
  place <- if (last) place_name(places[[last]], identity) else ""
  # The tests that a loop makes share one copy.
  stack <- structure(list(calls[kept]), names = place)
  key <- paste("at", place)
  if (!identical(tracer$latest[[key]], stack)) tracer$latest[[key]] <- stack
  tracer$calls <- calls
  tracer$stack <- tracer$latest[[key]]
  tracer$anchor <- if (last) kept[[last]] else length(calls)
}

keep_stack <- function(tracer, test) {
  if (Sys.getpid() != tracer$pid) {
    dir.create(tracer$spool, showWarnings = FALSE)
    return(save_trace(tracer$stack, file.path(tracer$spool, test)))
  }
  # Taking the list out first lets R grow it in place.
  stacks <- tracer$stacks
  tracer$stacks <- NULL
  stacks[[test]] <- tracer$stack
  tracer$stacks <- stacks
}

# What was seen since the last call: `counts` and `hits` for each site, and `tests`.
take_trace <- function(tracer) {
  trace <- engine(rs_trace_take, tracer$number, tracer$record_tests)
  stacks <- tracer$stacks
  spooled <- list.files(tracer$spool, "^[0-9]+$", full.names = TRUE)
  stacks[as.integer(basename(spooled))] <- lapply(spooled, read_trace)
  unlink(spooled)
  # A fork was killed before it had written these.
  stacks[lengths(stacks) == 0L] <- list(list(list()))
  forget_tests(tracer)
  c(trace, list(tests = as.list(unlist(stacks, recursive = FALSE))))
}

# A call that do.call() made can hold whole environments. Only those of source files are kept.
save_trace <- function(value, file) {
  stand_in <- function(env) {
    if (!inherits(env, "srcfile")) return("")
    # An installed package loads the text lazily, from a file that the reader may not have.
    list2env(as.list.environment(env), env)
    NULL
  }
  draft <- paste0(file, "-draft", Sys.getpid())
  saveRDS(value, draft, compress = FALSE, refhook = stand_in)
  file.rename(draft, file)
}

read_trace <- function(file) readRDS(file, refhook = function(name) emptyenv())
