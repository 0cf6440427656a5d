# Divides packages into shares. Only the installed files decide, so every host gets the same ones.

check_shard <- function(shard) {
  is_pair <- is.numeric(shard) && length(shard) == 2L && rlang::is_integerish(shard, finite = TRUE)
  if (!is_pair || shard[[1L]] < 1L || shard[[1L]] > shard[[2L]]) {
    abort("{.arg shard} must be {.code c(i, n)}: whole numbers, with i from 1 to n.", "argument")
  }
  c(check_count(shard[[1L]], "shard"), check_count(shard[[2L]], "shard"))
}

take_share <- function(packages, settings) {
  count <- settings$shard[[2L]]
  if (count > length(packages)) {
    abort("{length(packages)} package{?s} cannot be divided into {count} shares.", "argument")
  }
  shares <- balance(package_weights(packages, settings), count)
  packages[shares == settings$shard[[1L]]]
}

# The share of each of the named `weights`: the heaviest that is left goes to the lightest share.
balance <- function(weights, count) {
  shares <- integer(length(weights))
  loads <- double(count)
  for (place in heaviest_first(weights)) {
    lightest <- which.min(loads)
    shares[[place]] <- lightest
    loads[[lightest]] <- loads[[lightest]] + weights[[place]]
  }
  shares
}

# Radix sorting does not depend on the locale.
heaviest_first <- function(weights) order(-weights, names(weights), method = "radix")

# A guess at each package's work. Help topics always count, since they show a package's size also
# when its tests come from elsewhere.
package_weights <- function(packages, settings) {
  folders <- unlist(list(tests = c("tests", "tinytest"), vignettes = "doc")[settings$types])
  weigh <- function(package) {
    topics <- length(unique(help_topics(package$path)))
    scripts <- list.files(file.path(package$path, folders), "[.][Rr]$", recursive = TRUE)
    1 + min(topics, settings$max_topics) + length(scripts)
  }
  rlang::set_names(vapply(packages, weigh, 0), package_names(packages))
}
