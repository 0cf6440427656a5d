test_that("varied calls of real packages replay in a new R, the full ones without their package", {
  session <- new.env(parent = globalenv())
  packages <- character()
  for (code in parse(test_path("fixtures", "replay-calls.R"), keep.source = FALSE)) {
    if (rlang::is_call(code, "<-")) {
      eval(code, session)
      next
    }
    unpacked <- do.call(unpack, list(code, env = session))
    package <- unpacked$provenance$package
    packages <- c(packages, package)
    expect_equal(is.null(unpacked$error), !identical(code, quote(stats::quantile(x, 2))))
    if (unpacked$status == "full" && !unpacked$links$is_part_of_r) {
      expect_text(expect_replays_without(unpacked), paste(package, "is not installed"))
    } else {
      expect_text(expect_replays(unpacked, .libPaths()), "Checked: a live call")
    }
  }
  expect_gte(length(packages), 50L)
  expect_gte(length(unique(packages)), 15L)
})
