# Runs a package's examples in plain R, and saves all that each expression printed and gave.
#
#   Rscript observe.R <package> <file>

local({
  arguments <- commandArgs(trailingOnly = TRUE)
  library(arguments[[1L]], character.only = TRUE)
  grDevices::pdf(NULL)

  numbers_in <- function(x) {
    if (is.function(x) || is.environment(x)) return(NULL)
    parts <- c(if (is.list(x)) unclass(x), attributes(x))
    own <- if (typeof(x) %in% c("double", "integer", "logical")) list(as.double(unclass(x)))
    c(own, unlist(lapply(unname(parts), numbers_in), recursive = FALSE))
  }

  observe <- function(code) {
    printed <- utils::capture.output({
      result <- withVisible(eval(code, globalenv()))
      if (result$visible) print(result$value)
    })
    is_assigned <- is.call(code) && deparse1(code[[1L]]) %in% c("<-", "=")
    list(printed = printed, numbers = if (result$visible || is_assigned) numbers_in(result$value))
  }

  run <- function(page) {
    script <- tempfile()
    tools::Rd2ex(page, script, commentDonttest = TRUE)
    if (!file.exists(script)) return(NULL)
    rm(list = ls(globalenv()), envir = globalenv())
    set.seed(1)
    lapply(parse(script), function(code) tryCatch(observe(code), error = function(e) list()))
  }

  pages <- tools::Rd_db(arguments[[1L]])
  names(pages) <- sub("[.]Rd$", "", basename(names(pages)))
  file <- arguments[[2L]]
  setwd(tempdir())
  saveRDS(lapply(pages[order(names(pages), method = "radix")], run), file, compress = FALSE)
})
