careless_topics <- function(world) {
  lapply(FUN = gsub, pattern = "WORLD", replacement = world, fixed = TRUE, with_use(list(
    home = "unlink('WORLD/home/notes.txt'); file.create('WORLD/home/new')",
    library = "unlink(system.file('NAMESPACE', package = 'other'))",
    runs = "unlink('WORLD/home/data', recursive = TRUE)",
    program = "system('rm -rf WORLD/study/*; touch WORLD/study/new')",
    fork = "parallel::mclapply(1:2, function(i) unlink('WORLD/study', TRUE), mc.cores = 2)",
    link = "file.symlink('WORLD/home/notes.txt', 'link'); try(writeLines('lost', 'link'))",
    move = "file.rename('WORLD/study/data.csv', 'taken')",
    mode = "Sys.chmod('WORLD/lib/other/DESCRIPTION', '600')",
    cache = c(
      "folder <- tools::R_user_dir('careless', 'cache'); dir.create(folder, recursive = TRUE)",
      "writeLines('a', file.path(folder, 'a')); writeLines('a', '~/a')"
    ),
    open = "writeLines('kept', 'WORLD/open/kept')",
    needs = "writeLines('a', 'WORLD/lib/a'); stopifnot(readLines('WORLD/lib/a') == 'a')",
    wrong = "stop('of its own')"
  )))
}

systems <- list(
  list(without = NULL, protection = "namespaces"),
  list(without = "landlock", protection = "namespaces"),
  list(without = "watching", protection = "namespaces"),
  list(without = "namespaces", protection = "landlock"),
  list(without = c("namespaces", "watching"), protection = "landlock")
)

for (user in c("root", "ordinary")) for (system in systems) {
  lacks <- toString(c(system$without, "nothing")[seq_len(max(length(system$without), 1L))])
  test_that(sprintf("careless code harms nothing: %s user, kernel lacks %s", user, lacks), {
    skip_without_namespaces()
    if (system$protection == "landlock") skip_without_landlock()
    world <- local_world()
    lib <- install_package("other", list(a = "twice(1)"), lib = file.path(world, "lib"))
    install_package("careless", careless_topics(world), lib = lib)
    seen <- value_in(world, user = user, without = system$without, bquote({
      earlier <- oq_record("other", .(lib), quiet = TRUE)$session$dir
      state <- function() {
        files <- dir(c(.(lib), earlier, "."), recursive = TRUE, full.names = TRUE)
        files <- c(files, dir("~", all.files = TRUE, no.. = TRUE, full.names = TRUE))
        list(files = suppressWarnings(tools::md5sum(files)), modes = file.mode(files))
      }
      before <- state()
      oq <- oq_record("careless", .(lib), writable = "../open", jobs = 1, quiet = TRUE)
      list(oq = oq, before = before, after = state())
    }))

    expect_equal(seen$oq$session$protection, system$protection)
    expect_equal(seen$after$files, seen$before$files)
    # Landlock alone does not cover a file's mode.
    if (length(system$without) < 2L) expect_equal(seen$after$modes, seen$before$modes)
    expect_equal(readLines(file.path(world, "open", "kept")), "kept")
    reasons <- by_unit(seen$oq, "reason")
    needs <- c(namespaces = "completed", landlock = "confined")[[system$protection]]
    expect_equal(reasons[reasons != "completed"], c(needs = needs, wrong = "error")[
      c(needs != "completed", TRUE)
    ])
    if (needs == "confined") {
      expect_match(by_unit(seen$oq, "message")[["needs"]], file.path(lib, "a"), fixed = TRUE)
    }
    expect_output(print(seen$oq), system$protection)
  })
}

for (user in c("root", "ordinary")) {
  test_that(paste("with no protection, the run says so and finds the harm:", user, "user"), {
    skip_without_namespaces()
    world <- local_world()
    topics <- list(a = c(
      "twice(1)",
      "unlink(system.file('NAMESPACE', package = 'other', lib.loc = .libPaths()))",
      "unlink(file.path(Sys.getenv('EARLIER'), 'logs'), recursive = TRUE)"
    ))
    sources <- c(write_package("other", list(a = "twice(1)")), write_package("careless", topics))
    lib <- install_sources(sources, file.path(world, "lib"))
    seen <- value_in(world, user = user, without = c("namespaces", "landlock"), bquote({
      first_warning <- tryCatch(oq_record("other", .(lib)), warning = identity)
      earlier <- oq_record("other", .(lib))$session$dir
      list(
        first_warning = first_warning, earlier = earlier,
        refusal = tryCatch(oq_record("other", .(lib), network = FALSE), error = identity),
        oq = oq_record("careless", .(lib), env = c(EARLIER = earlier))
      )
    }))
    expect_s3_class(seen$first_warning, "valpack_warning_unprotected")
    expect_s3_class(seen$refusal, "valpack_error_protection")
    expect_equal(seen$oq$session$protection, "none")
    expect_equal(seen$oq$results$status, "pass")
    expect_setequal(seen$oq$session$altered, c(file.path(lib, "other"), seen$earlier))
    expect_equal(attr(summary(seen$oq), "outcome"), "incomplete")
  })

  test_that(paste("network = FALSE leaves a loopback of the children's own:", user, "user"), {
    skip_without_namespaces()
    world <- local_world()
    lib <- install_package("calls", lib = file.path(world, "lib"), list(
      caller = "close(socketConnection(port = strtoi(Sys.getenv('PORT')), timeout = twice(1)))",
      cluster = "parallel::stopCluster(parallel::makePSOCKcluster(twice(0.5)))"
    ))
    seen <- value_in(world, user = user, bquote({
      port <- Find(function(port) !inherits(try(serverSocket(port)), "try-error"), 38500:38600)
      run <- function(...) oq_record("calls", .(lib), env = c(PORT = format(port)), jobs = 1, ...)
      server <- getConnection(max(getAllConnections()))
      list(open = run(), closed = run(network = FALSE))
    }))
    expect_equal(seen$open$details$reason, c("completed", "completed"))
    expect_equal(seen$closed$details$reason, c("network", "completed"))
    expect_false(seen$closed$session$network)
  })
}

test_that("a unit that a read-only folder stops is confined, and `writable` is its remedy", {
  skip_without_namespaces()
  skip_if_not(file.access("/var/lock", 2L) == 0L)
  folder <- normalizePath(withr::local_tempdir(tmpdir = "/var/lock"))
  lib <- install_package("locks", list(a = sprintf("write(twice(1), '%s/a')", folder)))
  oq <- record("locks", lib)
  expect_equal(oq$details$reason, "confined")
  expect_match(oq$details$message, file.path(folder, "a"), fixed = TRUE)
  expect_length(dir(folder), 0L)
  expect_equal(record("locks", lib, writable = folder)$details$reason, "completed")
  expect_refused(record("locks", lib, writable = file.path(folder, "b")), "folders that exist")
})

test_that("two packages that use one port, or one lock file, both pass", {
  folder <- withr::local_tempdir()
  port <- "server <- serverSocket(38471); Sys.sleep(1); close(server)"
  lock <- sprintf("stopifnot(dir.create('%1$s/a')); Sys.sleep(1); unlink('%1$s/a', TRUE)", folder)
  for (code in c(port, lock)) {
    lib <- install_sources(vapply(c("one", "two"), write_package, "", with_use(list(a = code))))
    oq <- record(c("one", "two"), lib, jobs = 2, writable = folder, network = TRUE)
    expect_equal(oq$details$reason, c("completed", "completed"))
    expect_equal(sum(oq$attempts$status == "fail"), 1L)
  }
})
