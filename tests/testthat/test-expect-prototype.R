test_that("a prototype is a plain list, with sides only if there are any", {
  expect_identical(P(), structure(list(value = NULL), class = "realtest_descriptor"))
  expect_identical(
    unclass(P(1, warning = "w", stdout = NA, value_comparer = all.equal)),
    list(value = 1, sides = list(warning = "w", stdout = NA), value_comparer = all.equal)
  )
})

test_that("what cannot be a prototype is refused", {
  expect_refused(P(error = 1), "`error` must be")
  expect_refused(P(warning = c(TRUE, TRUE)), "`warning` must be")
  expect_refused(P(value_comparer = "identical"), "`value_comparer` must be a function")
  expect_refused(P(stdout = effect_like(class = "a")), "no class")
  expect_refused(effect_like(), "needs")
  expect_refused(effect_like(class = NA), "`class`")
  expect_refused(effect_like(pattern = "("), "regular expression")
  expect_refused(effect_like(pattern = c("a", "b")), "regular expression")
})
