read_manifest <- function() readRDS("insider_manifest.rds")

is_installed <- function(package) !is.null(package) && requireNamespace(package, quietly = TRUE)

# Runs the call with the functions in `code`, or with the installed package if that is NULL.
# Returns its value and how that differs from the stored one. The session is then put back.
run_call <- function(call, inputs, code) {
  # Compiling these tools would take longer than running them.
  jit <- compiler::enableJIT(0L)
  manifest <- read_manifest()
  session <- new.env()
  on.exit(lapply(session$undo, function(undo) undo()))
  at_end(session, function() compiler::enableJIT(jit))
  home <- set_up_package(session, manifest, code)
  inputs <- relink(inputs, home)
  stand_ins <- manifest$links$stand_ins
  for (name in intersect(names(stand_ins), names(code))) {
    inputs[[stand_ins[[name]]]] <- with_code(inputs[[stand_ins[[name]]]], code[[name]])
  }
  set_up_globals(session, manifest, home, inputs, is_live = is.null(code))
  if (!is.null(code)) register_methods(session, manifest, home)
  stored <- relink(readRDS("data/result.rds"), home)
  restore_state(session, relink(readRDS("data/hidden_state.rds"), home))

  compiler::enableJIT(jit)
  value <- tryCatch(eval(call, globalenv()), error = function(error) {
    message <- gsub("\033\\[[0-9;]*m", "", conditionMessage(error), useBytes = TRUE)
    structure(list(message = message, class = class(error)), class = "insider_error")
  })
  compiler::enableJIT(0L)
  list(
    value = value, stored = stored, differences = outcome_differences(stored, value),
    used_installed = isNamespace(parent.env(home)) && !identical(parent.env(home), base_namespace)
  )
}

base_namespace <- asNamespace("base")

at_end <- function(session, undo) session$undo <- c(undo, session$undo)

# Binds `name` in `env` until the run is over. `value` is evaluated only if it is used.
lend <- function(session, env, name, value) {
  had <- exists(name, env, inherits = FALSE)
  old <- if (had) env[[name]]
  at_end(session, function() {
    if (had) assign(name, old, env) else rm(list = intersect(name, names(env)), envir = env)
  })
  delayedAssign(name, value, assign.env = env)
}

# A copy of `value` in which whatever belonged to the package's namespace belongs to `home`.
relink <- function(value, home) {
  is_marker <- function(env) if (!is.null(attr(env, "stands_for_namespace"))) "namespace"
  unserialize(serialize(value, NULL, refhook = is_marker), refhook = function(label) home)
}

# The code of `fun`, with the environment and the attributes of `original`.
with_code <- function(original, fun) {
  environment(fun) <- environment(original)
  attributes(fun) <- attributes(original)
  fun
}

# Formulas and functions among the inputs look for their variables in the global environment.
set_up_globals <- function(session, manifest, home, inputs, is_live) {
  links <- manifest$links
  lend_global <- function(name, value) lend(session, globalenv(), name, value)
  own <- links$aliases[!grepl("::", names(links$aliases), fixed = TRUE)]
  if (!is_live) {
    own[setdiff(links$visible, names(own))] <- setdiff(links$visible, names(own))
    own[c("::", ":::")] <- c("::", ":::")
  }
  Map(function(name, own_name) lend_global(name, get(own_name, home)), names(own), own)
  Map(function(name, from) lend_global(name, export(from)), names(links$attached), links$attached)
  # A variable may have the name of a function that the call uses, which is then one step further.
  hidden <- intersect(names(inputs), c(names(own), names(links$attached)))
  if (length(hidden)) {
    do.call(attach, list(mget(hidden, globalenv()), name = "replay", warn.conflicts = FALSE))
    at_end(session, function() detach("replay", character.only = TRUE))
  }
  for (name in names(inputs)) {
    lend_global(name, NULL)
    assign(name, inputs[[name]], globalenv())
  }
  if (any(grepl("^[.]__[CT]__", names(inputs)))) methods::cacheMetaData(globalenv())
}

restore_state <- function(session, state) {
  old_options <- options(state$options)
  old_kind <- RNGkind()
  old_seed <- globalenv()$.Random.seed
  at_end(session, function() {
    options(old_options)
    set_generator(old_kind, old_seed)
  })
  if (!is.null(state$seed)) set_generator(state$rng_kind, state$seed)
}

set_generator <- function(kind, seed) {
  suppressWarnings(RNGkind(kind[[1L]], kind[[2L]], kind[[3L]]))
  assign(".Random.seed", seed, globalenv())
  if (is.null(seed)) rm(".Random.seed", envir = globalenv())
}
