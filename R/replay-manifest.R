# The facts of an unpacked call, as plain lists and data frames that any R can read.

call_manifest <- function(target, found, written, value, state) {
  functions <- unname(mget(names(found$functions), found$functions))
  functions <- functions[order(pluck(functions, "order", 0L))]
  reasons <- why_partial(found)
  list(
    format = replay_format,
    kind = "call",
    call = call_text(written),
    status = if (length(reasons)) "partial" else "full",
    reasons = reasons,
    error = if (inherits(value, "insider_error")) value$message,
    provenance = provenance(found$package),
    dispatch = list(
      kind = target$kind, generic = target$generic, target = found$target,
      evaluated = target$evaluated, mode = found$dispatch, max_depth = found$max_depth
    ),
    functions = function_table(functions, found),
    inputs = data.frame(
      name = as.character(unlist(found$input_files)),
      file = as.character(rep(names(found$input_files), lengths(found$input_files)))
    ),
    objects = as.character(unlist(found$object_files)),
    exports = members(found$exports),
    packages = other_packages(found),
    state = list(
      restored = c(
        sprintf("options (%s)", toString(names(state$options))),
        if (!is.null(state$seed)) c("RNGkind()", ".Random.seed")
      ),
      reported = state$reported,
      uncaptured = members(found$uncaptured)
    ),
    risks = risk_table(found),
    links = links(target, found)
  )
}

pluck <- function(items, name, type) vapply(items, `[[`, type, name)

call_text <- function(call) {
  text <- code_text(call)
  if (is.null(text)) short_code(call) else text
}

# How the replay is to put the pieces together.
links <- function(target, found) {
  as_list <- function(set) mget(members(set), set)
  package <- found$package
  is_contributed <- !is.null(package) && !found$is_part_of_r
  is_attached <- isTRUE(paste0("package:", package) %in% search())
  taken <- c(members(found$functions), members(found$objects))
  list(
    call = code_text(target$call),
    is_part_of_r = found$is_part_of_r,
    is_attached = is_attached,
    visible = if (is_attached && is_contributed) intersect(taken, getNamespaceExports(package)),
    namespace = if (is_contributed) {
      list(spec = getNamespaceInfo(package, "spec"), imports = getNamespaceImports(package))
    },
    object_files = names(found$object_files),
    imports = as_list(found$imports), attached = as_list(found$attached),
    aliases = as_list(found$aliases), stand_ins = as_list(found$stand_ins),
    left = members(found$left), loads = members(found$loads),
    s3 = registrations(found),
    s4 = if (target$kind == "S4") c(target$s4, name = found$target)
  )
}

why_partial <- function(found) {
  left <- unlist(mget(members(found$left), found$left))
  listed <- function(kind, sentence) {
    if (any(left == kind)) sprintf(sentence, some_of(names(left)[left == kind], 6L))
  }
  compiled <- listed("compiled", "It calls compiled code: %s.")
  if (is.null(compiled) && isTRUE(found$calls_compiled)) compiled <- "It calls compiled code."
  dependents <- Filter(function(other) loads_package(other, found), names(other_packages(found)))
  as.character(c(
    compiled,
    listed("depth", paste0("The depth limit of ", found$max_depth, " leaves out %s.")),
    listed("static", "With dispatch = \"static\", these methods are left out: %s."),
    listed("S4", "S4 generics and classes cannot be extracted: %s."),
    listed("state", "This state of the package cannot be saved: %s."),
    members(found$gaps),
    sprintf("It could not capture %s.", members(found$uncaptured)),
    sprintf("It uses %s, which needs the installed %s.", dependents, toString(found$package))
  ))
}

# Whether loading `other` would load the target's package.
loads_package <- function(other, found) {
  if (is.null(found$package) || found$is_part_of_r) return(FALSE)
  reached <- other
  repeat {
    loaded <- setdiff(intersect(reached, loadedNamespaces()), "base")
    more <- setdiff(unlist(lapply(loaded, function(one) names(getNamespaceImports(one)))), reached)
    if (!length(more)) return(found$package %in% reached)
    reached <- c(reached, more)
  }
}

# Their versions, by name. One that is not installed has NA.
other_packages <- function(found) {
  packages <- union(sub("::.*", "", members(found$exports)), members(found$loads))
  vapply(setdiff(packages, r_packages), function(package) description(package)["Version"], "")
}

description <- function(package) {
  file <- system.file("Meta", "package.rds", package = package)
  if (nzchar(file)) readRDS(file)$DESCRIPTION else character()
}

provenance <- function(package) {
  fields <- if (!is.null(package)) description(package) else character()
  repository <- c(
    if (isTRUE(package %in% r_packages)) "part of R",
    fields[c("Repository", "RemoteType")], "not recorded"
  )
  list(
    package = package,
    # The files may have been replaced since the package was loaded.
    version = if (!is.null(package)) unname(getNamespaceVersion(package)),
    repository = unname(repository[!is.na(repository)][[1L]]),
    licence = unname(fields["License"]),
    r_version = R.version.string,
    platform = R.version$platform,
    valpack_version = unname(getNamespaceVersion("valpack")),
    created = format(Sys.time(), "%Y-%m-%d %H:%M:%S UTC", tz = "UTC")
  )
}

function_table <- function(functions, found) {
  names <- pluck(functions, "name", "")
  origin <- function(name) {
    if (is.null(found$package)) return("the calling session")
    if (!is.null(found$stand_ins[[name]])) return(paste("a function made by", found$package))
    if (!exists(name, found$ns, inherits = FALSE)) return(paste("an S4 method of", found$package))
    paste0(found$package, if (is_exported(found$package, name)) "::" else ":::", as_name(name))
  }
  data.frame(
    name = names,
    origin = vapply(names, origin, "", USE.NAMES = FALSE),
    title = help_titles(found$package, names),
    depth = pluck(functions, "depth", 0L),
    code = vapply(functions, function(one) c(one$code, NA_character_)[[1L]], "")
  )
}

help_titles <- function(package, names) {
  file <- if (!is.null(package)) system.file("Meta", "Rd.rds", package = package) else ""
  if (!nzchar(file)) return(rep(NA_character_, length(names)))
  pages <- readRDS(file)
  titles <- rep(pages$Title, lengths(pages$Aliases))
  # A method's alias may leave out the ANY at the end of its signature.
  bare <- function(names) sub("(,ANY)+-method$", "-method", names)
  as.character(titles[match(bare(names), bare(unlist(pages$Aliases)))])
}
