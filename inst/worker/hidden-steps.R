# Gives a function a first step that body(), print(), identical() and the call stack do not show.
# They show the first constant of its byte code, whatever the instructions do.

operations <- vapply(
  c("LDCONST", "BRIFNOT", "CALLSPECIAL", "GOTO", "POP", "RETURN"),
  function(name) as.integer(asNamespace("compiler")[[paste0(name, ".OP")]]), 0L
)

byte_code <- function(instructions, constants) .Internal(mkCode(instructions, constants))

code_of <- function(fun) .Internal(bodyCode(fun))

with_code <- function(fun, code) {
  changed <- .Internal(bcClose(formals(fun), code, environment(fun)))
  attributes(changed) <- attributes(fun)
  asS4(changed, isS4(fun), complete = FALSE)
}

# Byte code that runs the step, and then the function's own code.
around <- function(fun, step) {
  instructions <- c(.Internal(bcVersion()), operations[["CALLSPECIAL"]], 1L, operations[["RETURN"]])
  byte_code(instructions, list(body(fun), call("{", step, code_of(fun))))
}

# `use` makes a step from the code that finds `name` among the worker's things. In a process that
# has none, the step does nothing, so a function that is saved or sent away still works.
step_with <- function(name, use) {
  found <- as.call(list(`$`, as.call(list(`$`, baseenv(), quote(.AutoloadEnv))), as.name(name)))
  call("if", as.call(list(is.null, found)), NULL, use(found))
}

# Has `action()` called from the frame of a function, each time before that function's own code.
add_step <- function(name, env, action, copies = list()) {
  key <- paste0(".valpack_before_", name)
  is_new <- is.null(.AutoloadEnv[[key]])
  assign(key, action, .AutoloadEnv)
  if (!is_new) return(invisible())
  fun <- env[[name]]
  fun <- with_code(fun, around(fun, step_with(key, function(found) as.call(list(found)))))
  for (place in c(env, copies)) if (!is.null(place[[name]])) replace_binding(name, place, fun)
}

# Some of the worker's closures end up among a unit's values. R serializes what looks like base's
# namespace by its name, so their hashes then do not change with the worker's state.
hide_from_serialize <- function(env) {
  assign(".__NAMESPACE__.", list2env(list(spec = c(name = "base"))), env)
}

replace_binding <- function(name, env, value) rebind(name, env, assign(name, value, env))

# Evaluates `change` while the binding is open.
rebind <- function(name, env, change) {
  if (bindingIsLocked(name, env)) {
    unlockBinding(name, env)
    on.exit(lockBinding(name, env))
  }
  change
  invisible()
}

attached <- function(package) {
  name <- paste0("package:", package)
  if (name %in% search()) as.environment(name)
}
