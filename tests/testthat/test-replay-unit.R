replay_of <- function(oq, package, unit, ..., dir = tempfile("replay")) {
  utils::capture.output(project <- oq_replay(oq, package, unit, dir, ...))
  project
}

recurs <- "The recorded outcome recurs."

test_that("every fail of the fixtures recurs in plain R", {
  expected <- utils::read.csv(test_path("fixtures", "expected.csv"))
  expected <- expected[expected$status == "fail", ]
  lib <- fixture_library()
  before <- library_state(lib)
  quick <- record(setdiff(expected$package, "oqslow"), lib, types = c("examples", "tests"))
  slow <- record("oqslow", lib, max_topics = 2)
  expect_equal(sum(quick$summary$fail, slow$summary$fail), nrow(expected))

  for (row in split(expected, seq_len(nrow(expected)))) {
    oq <- if (row$package == "oqslow") slow else quick
    project <- replay_of(oq, row$package, row$unit, type = row$type)
    expect_true(all(project$fingerprints$matches))
    output <- run_script(project$dir)
    expect_match(output, recurs, fixed = TRUE, info = row$unit)
    expect_match(sub(".*\nNow: ", "", output), row$message_regex, info = row$unit)
  }
  expect_identical(library_state(lib), before)
})
