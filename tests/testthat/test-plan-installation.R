# What does not hold, as "package check: found".
broken <- function(...) {
  checks <- oq_installation(...)
  sprintf("%s %s: %s", checks$package, checks$check, checks$found)[checks$status != "pass"]
}

edit_description <- function(lib, package, old, new) {
  file <- file.path(lib, package, "DESCRIPTION")
  writeLines(sub(old, new, readLines(file)), file)
}

write_lockfile <- function(...) {
  file <- tempfile(fileext = ".lock")
  jsonlite::write_json(list(Packages = list(...)), file, auto_unbox = TRUE)
  file
}

test_that("another R, another version, an absent package and a hidden one are named", {
  old <- install_package("cases", fields = list(Version = "1.1"))
  new <- install_package("cases", fields = list(Version = "1.10"))
  plan <- write_plan("packages: {cases: 1.10}", paste("r:", getRversion()[, 1:2]))
  expect_equal(attr(oq_installation(plan, new), "outcome"), "qualified")
  expect_equal(broken(plan, c(new, old)), character())
  expect_equal(
    broken(plan, c(old, new)),
    c("cases version: 1.1", paste0("cases first on the path: ", old, "/cases"))
  )
  expect_equal(broken(plan), "cases version: none")
  expect_equal(broken(write_plan("packages: stats", "r: 3.6")), paste("R version:", getRversion()))
})

test_that("a lockfile's source and commit are held against the package's", {
  sha <- strrep("ab12", 10L)
  remote <- list(RemoteType = "github", RemoteUsername = "us", RemoteRepo = "it", RemoteSha = sha)
  lib <- install_package("cases", fields = remote)
  install_package("mirrored", fields = list(Repository = "RSPM"), lib = lib)
  on_github <- c(list(Version = "1.0", Source = "GitHub"), remote)
  on_cran <- list(Version = "1.0", Source = "Repository", Repository = "CRAN")
  expect_equal(broken(write_lockfile(cases = on_github, mirrored = on_cran), lib), character())
  on_github$RemoteSha <- strrep("0", 40L)
  expect_equal(broken(write_lockfile(cases = on_github), lib), paste("cases commit:", sha))
  expect_equal(broken(write_lockfile(cases = on_cran), lib), "cases source: github::us/it")
  expect_error(oq_installation(write_lockfile(cases = 1)), "not a lockfile")
})

test_that("a lockfile that renv wrote is read", {
  checks <- oq_installation(test_path("fixtures", "study", "renv.lock"))
  own <- checks[checks$package == "survival", ]
  expect_equal(own$expected[own$check %in% c("version", "source")], c("3.5-3", "CRAN"))
})

test_that("a broken bound, another build and an error in loading are named", {
  lib <- install_package("needed")
  withr::with_envvar(
    c(R_LIBS = lib), install_package("cases", fields = list(Imports = "needed (>= 1.0)"), lib = lib)
  )
  install_package("raises", code = ".onLoad <- function(...) stop('no licence')", lib = lib)
  install_package("quits", code = ".onLoad <- function(...) quit(status = 3)", lib = lib)
  edit_description(lib, "needed", "^Version: .*", "Version: 0.9")
  edit_description(lib, "needed", "^Built: R [0-9.]+", "Built: R 4.0.0")
  found <- broken(write_plan("packages: [raises, quits, cases]"), lib)
  expect_length(found, 4L)
  expect_match(found[[1L]], "^raises loads: .*no licence")
  expect_match(found[[2L]], "^quits loads: .*status 3")
  expect_equal(found[3:4], c("cases dependencies: needed 0.9", "needed built: R 4.0.0"))
})

test_that("a shared library that is gone is named", {
  skip_if(Sys.which("ldd") == "")
  system <- write_files(tempfile(), list(gone.c = "int gone(void) { return 1; }"))
  withr::with_dir(system, system2("cc", "-shared -fPIC -o libgone.so gone.c"))
  lib <- install_package("cases", files = list(
    NAMESPACE = "useDynLib(cases)", "src/a.c" = "int gone(void); int a(void) { return gone(); }",
    "src/Makevars" = sprintf("PKG_LIBS = -L%1$s -Wl,-rpath,%1$s -lgone", system)
  ))
  plan <- write_plan("packages: cases")
  expect_equal(broken(plan, lib), character())
  unlink(system, recursive = TRUE)
  expect_equal(broken(plan, lib)[[2L]], "cases shared libraries: no libgone.so")
})

test_that("files that differ from dpkg's or conda's record are named", {
  prefix <- normalizePath(withr::local_tempdir())
  lib <- install_package("cases", lib = file.path(prefix, "library"))
  files <- list.files(file.path(lib, "cases"), recursive = TRUE, full.names = TRUE)
  of_conda <- data.frame(
    `_path` = substring(files, nchar(prefix) + 2L), path_type = "hardlink",
    sha256 = cli::hash_file_sha256(files), check.names = FALSE
  )
  records <- list(
    "info/r-cran-cases.md5sums" = paste0(tools::md5sum(files), "  ", substring(files, 2L)),
    "conda-meta/r-cases-1.0.json" = jsonlite::toJSON(list(paths_data = list(paths = of_conda)))
  )
  withr::local_envvar(DPKG_ADMINDIR = prefix)
  plan <- write_plan("packages: cases")
  with_each <- function(pattern) {
    for (at in 1:2) {
      write_files(prefix, records[at])
      checks <- oq_installation(plan, lib)
      expect_match(checks$found[checks$package == "cases" & checks$check == "files"], pattern)
      unlink(file.path(prefix, names(records)))
    }
  }
  with_each("^the same$")
  cat("\n", file = file.path(lib, "cases", "R", "cases"), append = TRUE)
  file.rename(file.path(lib, "cases", "html", "R.css"), file.path(lib, "cases", "extra"))
  with_each("^changed: R/cases; missing: html/R.css; added: extra$")
})

test_that("against a bundle, a changed file is named and can stop a script", {
  lib <- install_package("cases", list(a = "twice(1)"))
  bundle <- bundle_of(record("cases", lib))
  copy <- withr::local_tempdir()
  file.copy(file.path(lib, "cases"), copy, recursive = TRUE)
  expect_invisible(oq_installation(bundle, copy, stop = TRUE))

  cat("twice <- identity\n", file = file.path(copy, "cases", "R", "cases"), append = TRUE)
  expect_equal(broken(bundle, copy), "cases fingerprint: changed: R/cases")
  expect_match(broken(bundle, c(copy, lib))[[2L]], "^cases first on the path")
  expect_error(
    oq_installation(bundle, copy, stop = TRUE), "changed: R/cases",
    class = "valpack_error_installation"
  )
  cat("\n", file = file.path(bundle, "journal.jsonl"), append = TRUE)
  expect_error(oq_installation(bundle, lib), class = "valpack_error_verify")
})
