# Turns values into the bytes of .rds files, at a moment when the call has not yet changed them.

# Saves the inputs and objects that have not been saved yet. `found$files` gets the bytes by path.
snapshot_new <- function(found) {
  inputs <- setdiff(members(found$inputs), unlist(found$input_files))
  frozen <- lapply(mget(inputs, found$inputs), freeze, found)
  # Inputs that share an environment have to be in one file to go on sharing it.
  addresses <- unlist(lapply(frozen, `[[`, "environments"))
  shared <- addresses[duplicated(addresses)]
  is_linked <- vapply(frozen, function(one) any(one$environments %in% shared), NA)
  for (name in inputs[!is_linked]) {
    found$input_files[[add_file(found, name, frozen[[name]])]] <- name
  }
  if (any(is_linked)) {
    linked <- freeze(mget(inputs[is_linked], found$inputs), found)
    found$input_files[[add_file(found, "linked_inputs", linked)]] <- inputs[is_linked]
  }
  objects <- setdiff(members(found$objects), unlist(found$object_files))
  if (length(objects)) {
    frozen <- freeze(mget(objects, found$objects), found)
    found$object_files[[add_file(found, "package_objects", frozen)]] <- objects
  }
}

# Returns the path. Some file systems do not tell `x` from `X`.
add_file <- function(found, name, frozen) {
  stem <- substr(gsub("^[^A-Za-z0-9]+|[^A-Za-z0-9]+$", "", name, useBytes = TRUE), 1L, 60L)
  stem <- gsub("[^A-Za-z0-9._]+", "_", if (nzchar(stem)) stem else "input", useBytes = TRUE)
  taken <- tolower(c(names(found$files), result_file, state_file))
  path <- sprintf("data/%s.rds", stem)
  number <- 1L
  while (tolower(path) %in% taken) path <- sprintf("data/%s_%d.rds", stem, number <- number + 1L)
  found$files[[path]] <- frozen$bytes
  path
}

result_file <- "data/result.rds"
state_file <- "data/hidden_state.rds"

# Plain readRDS() opens the bytes. Three things are cut from the value: the caller's frames, which
# hold much that is not the call's business; the text of the user's source files; and the package's
# namespace, which a marked environment replaces until the replay links it to one.
freeze <- function(value, found) {
  if (typeof(value) == "closure" && !is.null(attr(value, "srcref")) && !isS4(value)) {
    attr(value, "srcref") <- NULL
  }
  environments <- new_set()
  is_cut <- FALSE
  bytes <- serialize(value, NULL, refhook = function(reference) {
    if (typeof(reference) != "environment") return(NULL)
    label <- if (inherits(reference, "srcfile")) "source" else "caller"
    if (label == "caller" && !is_among(reference, found$scope)) {
      return(add_to(environments, rlang::obj_address(reference)))
    }
    is_cut <<- TRUE
    label
  })
  places <- namespace_places(bytes, found$package)
  if (is_cut || length(places)) bytes <- serialize(thaw(bytes, places, found), NULL)
  list(bytes = bytes, environments = names(environments))
}

# serialize() does not offer namespaces to its hook. It writes one as the type 249 and two strings,
# and a hook's reference in the same way as the type 247 (R Internals, "Serialization Formats").
# Returns the places at which the type's byte may be.
namespace_places <- function(bytes, package) {
  if (is.null(package) || package == "base") return(integer())
  integers <- c(249L, 0L, 2L, 0x40009L, nchar(package))
  pattern <- c(writeBin(integers, raw(), endian = "big"), charToRaw(package))
  grepRaw(pattern, bytes, fixed = TRUE, all = TRUE) + 3L
}

# At most one of the `places` is real. The others are data, inside raw vectors.
thaw <- function(bytes, places, found) {
  marker <- new.env(parent = if (found$is_part_of_r) found$ns else globalenv())
  attr(marker, "stands_for_namespace") <- found$package
  is_real <- FALSE
  restore <- function(label) {
    if (length(label) == 1L) return(if (label == "source") srcfile("not kept") else globalenv())
    is_real <<- TRUE
    marker
  }
  for (place in places) {
    value <- unserialize(replace(bytes, place, as.raw(247L)), refhook = restore)
    if (is_real) return(value)
  }
  unserialize(bytes, refhook = restore)
}
