# Outside the global environment, R's JIT leaves out small functions and every first call. Compiling
# everything beforehand would cost more than most tests, so a function is compiled when it is used.

compile_when_used <- function(env) {
  is_compiling <- FALSE
  defer <- function(name, fun) delayedAssign(name, on_use(name, fun), assign.env = env)
  on_use <- function(name, fun) {
    # The compiler looks at each function that the code calls, which is no use of it.
    defer(name, fun)
    if (is_compiling) return(fun)
    is_compiling <<- TRUE
    on.exit(is_compiling <<- FALSE)
    # With this option, the compiler takes the enclosing frames for a namespace, and gives up.
    rlang::local_options(topLevelEnvironment = NULL)
    # Code that the compiler refuses can still be run.
    try(fun <- compiler::cmpfun(fun, list(suppressAll = TRUE)), silent = TRUE)
    assign(name, fun, env)
  }
  for (name in names(env)) {
    fun <- if (is_safe_to_get(name, env) && !bindingIsLocked(name, env)) env[[name]]
    if (typeof(fun) == "closure" && !is.object(fun)) do.call(defer, list(name, fun))
  }
}
