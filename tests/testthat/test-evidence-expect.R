test_that("expect_oq() fails with the real errors, and where nothing ran", {
  expect_failure(expect_oq(mixed_record()), "=cmd|' /C calc'", fixed = TRUE)
  expect_success(expect_oq(mixed_record(), accepted = known_failure))
  expect_failure(expect_oq("whisker", max_topics = 1), "Nothing was executed")
  expect_failure(expect_oq("oqcrash", lib.loc = fixture_library(), max_topics = 1), "could not be judged")
})

test_that("expect_oq() leaves no run behind", {
  withr::local_envvar(R_USER_DATA_DIR = tempfile())
  oq <- expect_oq("whisker")
  expect_false(dir.exists(oq$session$dir))
  expect_false(dir.exists(Sys.getenv("R_USER_DATA_DIR")))
})
