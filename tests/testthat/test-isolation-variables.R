secrets <- c(
  API_TOKEN = "tok-7f3a9c1e5b", COLOUR = "innocent-91d4e7", R_FAVOURITE = "prefixed-55ab01",
  DB_PASSWORD = "pa\"ss-0123456789-abcdefghij", https_proxy = "http://ann:gate-4242@127.0.0.1:9"
)

expect_no_secret <- function(text) {
  for (part in c("7f3a9c1e5b", "91d4e7", "55ab01", "0123456789", "abcdefghij", "gate-4242")) {
    testthat::expect_equal(names(text)[grepl(part, text, fixed = TRUE)], character())
  }
}

for (user in c("root", "ordinary")) {
  test_that(paste("no secret of the caller's reaches a run or a bundle:", user, "user"), {
    skip_without_namespaces()
    world <- local_world()
    lib <- install_package(
      "tells",
      lib = file.path(world, "lib"),
      examples = with_use(list(
        all = "print(Sys.getenv()); system('env'); cat(formatDL(Sys.getenv(), width = 40))",
        error = "stop(Sys.getenv('DB_PASSWORD'), Sys.getenv('https_proxy'))",
        file = "file.exists(file.path('/', Sys.getenv('DB_PASSWORD')))",
        given = "stopifnot(nchar(Sys.getenv('DB_PASSWORD')) == 27, Sys.getenv('MODE') == 'fast')"
      )),
      files = list(
        "tests/testthat.R" = "testthat::test_check('tells')",
        "tests/testthat/test-a.R" = c(
          "password <- Sys.getenv('DB_PASSWORD')",
          "test_that(password, expect_equal(twice(1), password))"
        ),
        "tests/saved.R" = "Sys.getenv('DB_PASSWORD')", "tests/saved.Rout.save" = "> 1"
      )
    )
    write_files(world, list("study/known/tells/a.R" = "E(Sys.getenv('DB_PASSWORD'), 'a')"))
    oq <- value_in(world, user = user, env = secrets, bquote({
      run <- function(how, ...) how("tells", lib.loc = .(lib), env = env, quiet = TRUE, ...)
      env <- c(MODE = "fast", "DB_PASSWORD")
      oq <- run(oq_record, types = c("examples", "tests", "expectations"), expectations = "known")
      oq_bundle(oq, "bundle", trace = run(oq_trace, types = "tests"))
      oq_replay(oq, "tells", "error", "replay")
      oq
    }))

    expect_no_secret(text_in(oq$session$dir, file.path(world, "study")))
    expect_equal(by_unit(oq, "status")[c("all", "given")], c(all = "pass", given = "pass"))
    expect_match(by_unit(oq, "message")[["error"]], "<masked>")
    expect_match(oq_log(oq, "tells", "all"), "MODE=fast", all = FALSE)
    expect_equal(
      oq$session$env[c("MODE", "DB_PASSWORD", "https_proxy")],
      c(MODE = "fast", DB_PASSWORD = "<masked>", https_proxy = "<masked>")
    )
    expect_false(any(c("API_TOKEN", "COLOUR", "R_FAVOURITE") %in% names(oq$session$env)))
  })
}

test_that("base's own examples of the environment show nothing of the caller's", {
  withr::local_envvar(secrets)
  examples <- lapply(c(a = "Sys.getenv", b = "formatDL"), function(topic) {
    sprintf("example(%s, package = 'base')", topic)
  })
  oq <- record("shows", install_package("shows", with_use(examples)))
  expect_equal(oq$results$status, c("pass", "pass"))
  expect_no_secret(text_in(oq$session$dir))
})

test_that("the home is scratch, unless it is passed by name, and then it is only read", {
  skip_without_namespaces()
  world <- local_world()
  lib <- install_package("homely", lib = file.path(world, "lib"), list(
    a = "stopifnot(readLines('~/notes.txt') == 'notes'); twice(1); unlink('~/notes.txt')"
  ))
  reasons <- value_in(world, bquote(c(
    oq_record("homely", .(lib))$details$reason,
    oq_record("homely", .(lib), env = "HOME")$details$reason
  )))
  expect_equal(reasons, c("error", "completed"))
  expect_true(file.exists(file.path(world, "home", "notes.txt")))
})

test_that("a resumed run has the variables of its start, and needs the secrets again", {
  lib <- install_package("needs", with_use(list(
    a = "1", b = "stopifnot(Sys.getenv('MODE') == 'fast', Sys.getenv('DB_PASSWORD') == 'other')"
  )))
  dir <- withr::with_envvar(secrets, {
    cut_short(record("needs", lib, env = c(MODE = "fast", "DB_PASSWORD"), jobs = 1))
  })
  expect_error(oq_resume(dir), "DB_PASSWORD", class = "valpack_error_changed")
  withr::local_envvar(DB_PASSWORD = "other", MODE = "slow")
  expect_equal(oq_resume(dir, quiet = TRUE)$results$status, c("pass", "pass"))
})

test_that("a mistake in `env` is named, and no value is shown", {
  refusal <- function(env) conditionMessage(expect_refused(record("splines", env = env), "env"))
  expect_match(refusal("NEVER_SET"), "NEVER_SET, which is not set")
  expect_match(refusal(c(A = "1", A = "2")), "more than once")
  expect_match(refusal(c(R_LIBS = "a")), "has to set itself")
  expect_match(refusal("KEY=hidden"), "To set a variable")
  expect_no_match(c(refusal("KEY=hidden"), refusal(list(A = "hidden", B = 1))), "hidden")
})

test_that("the shell takes variables, folders and the network", {
  skip_without_namespaces()
  withr::local_envvar(secrets)
  folder <- normalizePath(withr::local_tempdir())
  lib <- install_package("given", list(
    a = sprintf("writeLines(Sys.getenv(c('MODE', 'COLOUR')), '%s/seen')", folder)
  ))
  dir <- tempfile()
  options <- c("--env", "MODE=a=b", "--env", "COLOUR", "--writable", folder, "--no-network")
  expect_output(suppressMessages(
    shell_main(c("record", "given", "--lib", lib, "--dir", dir, options))
  ))
  expect_equal(readLines(file.path(folder, "seen")), c("a=b", secrets[["COLOUR"]]))
  session <- oq_read(dir)$session
  expect_equal(session$env[c("MODE", "COLOUR")], c(MODE = "a=b", COLOUR = "<masked>"))
  expect_equal(session[c("writable", "network")], list(writable = folder, network = FALSE))
})
