# Carries the engine's assignments to the nodes, and their replies back. A node is what future
# calls a worker: another R session. In valpack's code, the worker is what runs inside a child.

check_engine <- function(engine) {
  engine <- check_choices(check_string(engine), c("local", "future"), "engine")
  if (engine == "future" && !rlang::is_installed("future", version = "1.31.0")) {
    abort("{.code engine = \"future\"} needs the package future, 1.31.0 or later.", "not_installed")
  }
  engine
}

# Returns a function that does one round. The nodes are recalled when the caller's frame ends.
node_dispatcher <- function(run, dir, request, quiet, frame = parent.frame()) {
  nodes <- rlang::env(
    run = run, quiet = quiet, waiting = list(), away = list(),
    weights = package_weights(request$packages, request$session),
    terms = list(
      jobs = request$session$jobs, caller = this_process(),
      recall = tempfile(".recalled-", file.path(dir, "logs"))
    ),
    libraries = c(dirname(system.file(package = "valpack")), request$session$lib_paths)
  )
  do.call(on.exit, list(as.call(list(recall_nodes, nodes)), TRUE, FALSE), envir = frame)
  function(progress) {
    if (progress$done) return()
    offered <- engine(rs_run_assignments, run)
    if (length(offered)) {
      packages <- vapply(offered, function(assignment) assignment$package, "")
      nodes$waiting <- offered[heaviest_first(nodes$weights[packages])]
    }
    collect_replies(nodes)
    while (length(nodes$waiting) && has_free_node(length(nodes$away))) send_next(nodes)
  }
}

# Without a free node, future() would block, and no reply could be recorded meanwhile. A cluster
# counts a dead node as busy, which keeps further packages away from it.
has_free_node <- function(away) {
  # future.batchtools warns that it does not count its busy nodes.
  away == 0L || away < future::nbrOfWorkers() && suppressWarnings(future::nbrOfFreeWorkers()) > 0L
}

send_next <- function(nodes) {
  assignment <- nodes$waiting[[1L]]
  nodes$waiting <- nodes$waiting[-1L]
  package <- assignment$package
  work <- bquote(
    loadNamespace("valpack", lib.loc = c(.(nodes$libraries), .libPaths()))$serve_assignment(
      .(assignment$shipment), .(nodes$terms)
    )
  )
  if (!nodes$quiet) cli::cli_alert_info("Sending {package} to a worker")
  tryCatch(
    nodes$away[[package]] <- list(sent = seconds_now(), due = 0, future = future::future(
      work,
      substitute = FALSE, envir = globalenv(), globals = FALSE, seed = NULL, label = package
    )),
    error = function(error) record_reply(nodes, package, lost_reply(error))
  )
}

collect_replies <- function(nodes, at_once = FALSE) {
  for (package in names(nodes$away)) {
    job <- nodes$away[[package]]
    if (!at_once && seconds_now() < job$due) next
    reply <- tryCatch(
      if (future::resolved(job$future)) future::value(job$future),
      error = lost_reply
    )
    if (is.null(reply)) {
      # Each question may be one to a cluster's scheduler, so long jobs are asked about less often.
      nodes$away[[package]]$due <- seconds_now() + min((seconds_now() - job$sent) / 50, 10)
    } else {
      nodes$away[[package]] <- NULL
      record_reply(nodes, package, reply)
      # A node in this very process has taken the user's Ctrl-C.
      if (isTRUE(reply$has_callers_interrupt)) rlang::interrupt()
    }
  }
}

lost_reply <- function(error) {
  list(reply = "lost", problem = strtrim(printable(conditionMessage(error)), 2000L))
}

record_reply <- function(nodes, package, reply) {
  receipt <- engine(rs_run_answer, nodes$run, package, reply)
  if (nodes$quiet || is.null(receipt)) return()
  if (is.null(receipt$shortfall)) {
    cli::cli_alert_success("Recorded {package} from {reply$host}")
  } else {
    cli::cli_alert_warning("{package}: {receipt$shortfall$message}")
  }
}

# Nodes that can see the run's folder stop, and return the units that they have finished. A job
# that is still queued stops when it starts. Later versions of future can also reach the others.
recall_nodes <- function(nodes, patience = 5) {
  if (!length(nodes$away)) return()
  dir.create(dirname(nodes$terms$recall), showWarnings = FALSE)
  file.create(nodes$terms$recall, showWarnings = FALSE)
  deadline <- seconds_now() + patience
  while (length(nodes$away) && seconds_now() < deadline) {
    collect_replies(nodes, at_once = TRUE)
    Sys.sleep(0.05)
  }
  cancel <- asNamespace("future")$cancel
  if (!is.null(cancel)) for (job in nodes$away) try(cancel(job$future), silent = TRUE)
}

seconds_now <- function() proc.time()[["elapsed"]]

warn_of_lost_work <- function(oq) {
  rows <- oq$details[oq$details$reason %in% c("worker_lost", "worker_refused"), ]
  if (!nrow(rows)) return()
  cli::cli_warn(
    c(
      "No worker finished {.pkg {unique(rows$package)}}.",
      x = "{rows$message[[1L]]}",
      i = "{.code oq_resume({deparse(oq$session$dir)})} runs what is left."
    ),
    class = "valpack_warning_worker"
  )
}
