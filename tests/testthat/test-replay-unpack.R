x <- c(2, 3, 5, 7, 11, 13, 17)

test_that("fivenum() is full, with one function, one input and no risky call", {
  dir <- tempfile()
  printed <- capture.output(returned <- withVisible(unpack_call(stats::fivenum(x), dir)))
  unpacked <- returned$value
  expect_false(returned$visible)
  expect_s3_class(unpacked, "insider_unpack")
  expect_equal(unpacked$status, "full")
  expect_equal(unpacked$result, fivenum(x))
  expect_equal(printed[-1L], c(
    "Call: stats::fivenum(x)", paste("Folder:", unpacked$dir), paste("Script:", unpacked$script),
    "Extracted functions (1): fivenum", "Captured inputs (1): x", "Replay status: full",
    "Scan: no risky call found",
    sprintf("Run it with: source(\"%s\", chdir = TRUE)", unpacked$script)
  ))
  expect_setequal(dir(dir, recursive = TRUE, all.files = TRUE), c(
    "replay.R", "customize.R", "compare.R", "insider_manifest.rds",
    "data/x.rds", "data/result.rds", "data/hidden_state.rds"
  ))
  expect_identical(readRDS(file.path(dir, "data", "x.rds")), x)
  manifest <- readRDS(file.path(dir, "insider_manifest.rds"))
  expect_equal(manifest$format, 1L)
  expect_identical(manifest, unclass(unpacked)[names(manifest)])
  expect_text(expect_replays(unpacked), "matches the stored one\nChecked: a live call of stats")
})

test_that("an edit of the result, an input, a function or the call fails the verification", {
  edited <- function(edit) {
    withr::local_dir(unpack(stats::fivenum(x))$dir)
    edit()
    source_here(".")
  }
  expect_error(edited(function() saveRDS(fivenum(x) + 1e-13, "data/result.rds")), "values differ")
  expect_error(edited(function() saveRDS(x * 2, "data/x.rds")), "was 2, and is 4")
  expect_error(edited(function() edit_file("replay.R", "0.5 * (x", "0.6 * (x")), "values differ")
  # These leave the result as it was.
  expect_error(edited(function() saveRDS(rev(x), "data/x.rds")), "data/x.rds has changed")
  expect_error(edited(function() edit_file("replay.R", "n == 0", "n < 0")), "fivenum has been")
  expect_error(edited(function() edit_file("replay.R", "m(x))", "m(x, TRUE))")), "call has")
})

test_that("compare.R shows what an edit of customize.R changes", {
  dir <- unpack(stats::fivenum(x))$dir
  expect_text(source_here(dir, "compare.R"), "the same as the original")
  edit_file(file.path(dir, "customize.R"), "0.5 * (x", "1 * (x")
  expect_text(run_script(dir, "compare.R"), "5 of 5 values differ; .1. was 2, and is 4")
  expect_text(source_here(dir), "Replay verified")
})

test_that("the call runs once, and each argument is evaluated at most once", {
  count <- 0
  counted <- function(value) {
    count <<- count + 1
    value
  }
  unpack(t.test(counted(x), mu = counted(1)))
  expect_equal(count, 2)
  unpack(counted(1))
  expect_equal(count, 3)
  unpack(switch("a", a = 1, b = counted(2)))
  makeActiveBinding("active", function() counted(x), environment())
  expect_text(source_here(unpack(median(active))$dir), "verified")
  expect_equal(count, 4)
})

test_that("it works inside a function, with its dots and without its other variables", {
  wrapper <- function(data, ...) {
    private <- "not the call's business"
    unpack(lm(mpg ~ wt, data, ...))
  }
  unpacked <- wrapper(mtcars, model = 1 > 2)
  expect_null(unpacked$result$model)
  expect_text(source_here(unpacked$dir), "verified")
  stored <- readBin(file.path(unpacked$dir, "data", "result.rds"), "raw", 1e7)
  expect_length(grepRaw("business", stored), 0L)
})

test_that("dots that the function quotes are not evaluated", {
  quoting <- function(...) unpack(subset(mtcars, ...))
  cyl <- 4
  expect_equal(quoting(cyl == 4)$result, subset(mtcars, cyl == 4))
})

test_that("S4 classes and methods that the user defined travel with the call", {
  dir <- tempfile()
  output <- output_of(start_caller(bquote({
    setClass("Dose", representation(mg = "numeric"))
    setGeneric("total", function(dose, ...) standardGeneric("total"))
    setMethod("total", "Dose", function(dose, times = 1, ...) sum(dose@mg) * times * days)
    days <- 7
    unpack_call(total(new("Dose", mg = c(1, 2)), times = 2), .(dir))
  })))
  expect_text(output, "total,Dose-method")
  expect_text(run_script(dir), "Replay verified")
  edit_file(file.path(dir, "customize.R"), "* days", "")
  expect_text(run_script(dir, "compare.R"), "was 42, and is 6")
})

test_that("a computed dispatch argument is loaded, and the seed is taken after it", {
  set.seed(1)
  unpacked <- unpack(simulate(lm(runif(7) ~ x)))
  expect_equal(unpacked$dispatch$target, "simulate.lm")
  expect_text(format(unpacked), "lm(runif(7) ~ x) was evaluated once", fixed = TRUE, all = FALSE)
  set.seed(1)
  runif(7)
  expect_identical(readRDS(file.path(unpacked$dir, "data", "hidden_state.rds"))$seed, .Random.seed)
  expect_text(source_here(unpacked$dir), "verified")
  expect_equal(unpack(t.test(log(x)))$result, t.test(log(x)))
})

test_that("without eval_dispatch, only symbols and literals are inspected", {
  unpacked <- unpack(median(rev(x)), eval_dispatch = FALSE)
  expect_equal(unpacked$dispatch[c("kind", "target")], list(kind = "unresolved", target = "median"))
  expect_text(source_here(unpacked$dir), "verified")
  expect_equal(unpack(median(x), eval_dispatch = FALSE)$dispatch$target, "median.default")
  expect_equal(unpack(median(1), eval_dispatch = FALSE)$dispatch$target, "median.default")
})

test_that("a method is not named if the generic returned before it", {
  expect_equal(unpack(as.data.frame(x))$dispatch$target, "as.data.frame.numeric")
  expect_equal(unpack(as.data.frame(NULL))$dispatch$target, "as.data.frame")
})

test_that("an S4 generic resolves to its method, and the replay runs the extracted one", {
  estimate <- stats4::mle(function(m = 3) sum((x - m)^2), method = "BFGS")
  unpacked <- unpack(stats4::vcov(estimate))
  expect_equal(unpacked$dispatch$target, "vcov,mle-method")
  edit_file(file.path(unpacked$dir, "customize.R"), "object@vcov", "2 * object@vcov")
  expect_text(source_here(unpacked$dir, "compare.R"), "differs")
  expect_equal(stats4::vcov(estimate), estimate@vcov)
})

test_that("options and the generator are restored for the replay, and put back after it", {
  withr::local_preserve_seed()
  plain <- unpack(stats::fivenum(x))
  expect_null(readRDS(file.path(plain$dir, "data", "hidden_state.rds"))$seed)
  withr::local_rng_version("3.5.0")
  random <- suppressWarnings(unpack(sample(100)))
  fit <- withr::with_options(
    list(contrasts = c("contr.sum", "contr.poly"), na.action = "na.exclude"),
    unpack(lm(Ozone ~ factor(Month), airquality))
  )
  expect_text(readLines(random$script), "RNGkind(), .Random.seed", fixed = TRUE, all = FALSE)
  expect_replays(random)
  session <- function() list(options("contrasts"), .Random.seed, ls(globalenv(), all.names = TRUE))
  before <- session()
  expect_text(c(source_here(fit$dir), source_here(random$dir)), "verified")
  expect_identical(session(), before)
})

test_that("what cannot be captured makes the replay partial, and is named", {
  text <- textConnection("a")
  on.exit(close(text))
  unpacked <- unpack(readLines(text))
  expect_equal(unpacked$status, "partial")
  expect_text(readLines(unpacked$script), "not be captured: the connection in", all = FALSE)
  node <- xml2::read_xml("<a/>")
  expect_text(unpack(lengths(node))$reasons, "external pointer in the input node")
  expect_text(unpack(format(1, nsmall = nchar(date())))$reasons, "the clock", all = FALSE)
  file <- withr::local_tempfile(lines = "1")
  expect_text(unpack(utils::read.csv(file))$state$uncaptured, "the file")
  expect_text(unpack(stats::sd(x))$reasons, "compiled code: .*C_cov")
})

test_that("a call that errors is captured, and its replay verifies the same error", {
  unpacked <- unpack(stats::quantile(x, 2))
  expect_text(unpacked$error, "outside")
  expect_text(source_here(unpacked$dir), "the replay's error matches")
  edit_file(unpacked$script, "'probs' outside", "'probs' beyond")
  expect_error(source_here(unpacked$dir), "and is the error \"'probs' beyond")
  expect_text(source_here(unpack(summary(stop("no data")))$dir), "the replay's error matches")
})

test_that("the user's functions, methods and shared environments travel with the call", {
  offset <- 2
  shift <- function(value) value + offset
  toString.money <- function(x, ...) paste("EUR", shift(unclass(x))) # nolint: object_name_linter.
  price <- structure(1, class = "money")
  unpacked <- unpack(toString(price))
  expect_equal(unpacked$functions$name, c("toString.money", "shift"))
  expect_text(expect_replays(unpacked), "Not checked: a live call")

  first <- second <- new.env()
  expect_text(source_here(unpack(identical(first, second))$dir), "verified")
})

test_that("the user's text stays text, and environment variables stay out", {
  withr::local_envvar(VALPACK_TEST_SECRET = "hunter2")
  assign("../a\nstop('run')", paste0("\nstop('run')\r", hostile_text))
  unpacked <- unpack(stop(`../a\nstop('run')`, "\nstop('run')"))
  lines <- readLines(unpacked$script)
  expect_text(lines[seq_len(match("", lines) - 1L)], "^#( |$)")
  expect_equal(dirname(unpacked$inputs$file), "data")
  expect_replays(unpacked)
  for (file in dir(unpacked$dir, recursive = TRUE, full.names = TRUE)) {
    content <- gzfile(file, "rb")
    expect_length(grepRaw("hunter2", readBin(content, "raw", 1e6)), 0L)
    close(content)
  }
})

test_that("a folder with files is refused, and overwrite replaces only the project's", {
  dir <- unpack(stats::fivenum(x))$dir
  write_files(dir, list(notes.txt = "mine", "data/mine.rds" = "mine"))
  expect_error(unpack(stop("not run"), dir = dir), class = "valpack_error_occupied")
  y <- 1:3
  unpack(stats::fivenum(y), dir = dir, overwrite = TRUE)
  kept <- c("y.rds", "mine.rds", "result.rds", "hidden_state.rds")
  expect_setequal(dir(file.path(dir, "data")), kept)
  expect_equal(readLines(file.path(dir, "notes.txt")), "mine")
  expect_text(source_here(dir), "verified")
})

test_that("if writing fails, the folder stays as it was", {
  dir <- unpack(stats::fivenum(x))$dir
  # The old scripts have been moved aside by the time that this gets in the way.
  unlink(file.path(dir, "data"), recursive = TRUE)
  writeLines("mine", file.path(dir, "data"))
  before <- folder_state(dir)
  expect_error(unpack(median(x), dir = dir, overwrite = TRUE), class = "valpack_error_write")
  expect_identical(folder_state(dir), before)

  new <- file.path(tempfile(), "a")
  expect_error(write_project(new, FALSE, function(stage) stop("full")), "Cannot write")
  expect_false(file.exists(dirname(new)))
})

test_that("bad arguments are named", {
  dir <- tempfile()
  expect_error(unpack_call(x, dir), "must be a call")
  expect_error(unpack_call(y <- median(x), dir), "must be a call")
  expect_error(unpack_call(output_dir = dir), "must be a call")
  expect_error(unpack_call(no_such_function(x), dir), "Cannot find the function")
  expect_error(unpack_call(median(x)), "output_dir", class = "valpack_error")
  expect_error(unpack_call(median(x), dir, max_depth = -1), "max_depth")
  expect_error(unpack_call(median(x), dir, dispatch = "all"), "dispatch")
  expect_error(unpack_call(median(x), dir, eval_dispatch = NA), "eval_dispatch")
  expect_false(file.exists(dir))
})

test_that("a project of format 1 still runs and opens", {
  dir <- test_path("fixtures", "replay-format-1")
  expect_equal(readRDS(file.path(dir, "insider_manifest.rds"))$format, 1L)
  expect_text(run_script(dir), "Replay verified")
  copy <- tempfile()
  dir.create(copy)
  file.copy(dir(dir, full.names = TRUE), copy, recursive = TRUE)
  unpack(stats::fivenum(x), dir = copy, overwrite = TRUE)
  expect_setequal(dir(file.path(copy, "data")), c("x.rds", "result.rds", "hidden_state.rds"))
})
