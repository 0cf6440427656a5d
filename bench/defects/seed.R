# Puts a defect into a copy of an installed package.

# The places of the doubles other than 0 in some code, for `[[`.
places_of_constants <- function(code, place = integer()) {
  if (is.double(code)) return(if (isTRUE(is.finite(code) && code != 0)) list(place))
  if (!is.call(code)) return(NULL)
  inside <- function(at) if (!is.symbol(code[[at]])) places_of_constants(code[[at]], c(place, at))
  do.call(c, lapply(seq_along(code), inside))
}

defects_in_r <- function(package, reached) {
  namespace <- asNamespace(package)
  in_function <- function(name) {
    fun <- namespace[[name]]
    if (typeof(fun) != "closure" || is.object(fun) || !is.call(body(fun))) return(NULL)
    lapply(places_of_constants(body(fun)), function(at) list(code = "R", name = name, place = at))
  }
  do.call(c, lapply(unique(reached[["function"]][reached$package == package]), in_function))
}

shared_library <- function(folder) file.path(folder, "libs", paste0(basename(folder), ".so"))

# The compiler keeps constants in .rodata. Those that somebody wrote have few digits.
defects_in_compiled_code <- function(package) {
  file <- shared_library(find.package(package))
  if (!file.exists(file)) return(NULL)
  section <- grep(" .rodata ", system2("objdump", c("-h", file), stdout = TRUE), value = TRUE)
  if (!length(section)) return(NULL)
  extent <- strtoi(strsplit(trimws(section), " +")[[1L]][c(6L, 3L)], 16L)
  numbers <- readBin(file, "double", sum(extent) %/% 8L)
  is_written <- abs(numbers) > 1e-3 & abs(numbers) < 1e3 & numbers == signif(numbers, 6L)
  places <- which(is_written & 8L * seq_along(numbers) > extent[[1L]])
  lapply(places, function(at) list(code = "compiled", offset = 8L * at - 8L, value = numbers[[at]]))
}

# Up to three in ten are in compiled code.
draw_defects <- function(package, reached, count) {
  compiled <- utils::head(sample(c(list(), defects_in_compiled_code(package))), 0.3 * count)
  utils::head(c(compiled, sample(c(list(), defects_in_r(package, reached)))), count)
}

seed_defect <- function(package, defect, lib) {
  stopifnot(file.copy(find.package(package), lib, recursive = TRUE))
  folder <- file.path(lib, package)
  if (defect$code == "compiled") {
    bytes <- readBin(shared_library(folder), "raw", file.size(shared_library(folder)))
    bytes[defect$offset + 1:8] <- writeBin(defect$value * 1.001, raw())
    return(writeBin(bytes, shared_library(folder)))
  }
  patch <- bquote(local({
    namespace <- .getNamespace(.(package))
    constant <- body(namespace[[.(defect$name)]])[[.(defect$place)]]
    body(namespace[[.(defect$name)]])[[.(defect$place)]] <- constant * 1.001
  }))
  cat(deparse(patch), sep = "\n", file = file.path(folder, "R", package), append = TRUE)
}
