test_that("each number must be within one of the bounds", {
  near <- within_tolerance(abs = 0.5, rel = 0.01)
  expect_true(near(c(0, 1000), c(0.5, 1010)))
  expect_true(near(list(a = 1L, b = "x", c = 1i), list(a = 1.25, b = "x", c = 1.25i)))
  expect_true(near(c(NA, NaN, Inf, 1), c(NA, NaN, Inf, 1.1)))
  expect_true(near(NULL, NULL))
  expect_identical(
    near(data.frame(a = c(0, 1000)), data.frame(a = c(0, 1011))),
    "at $a[2], expected 1000, observed 1011, off by 11; not within abs = 0.5 or rel = 0.01"
  )
  box <- setClass("box", list(x = "numeric"), where = environment())
  expect_true(near(box(x = 1), box(x = 1.25)))
  expect_match(near(box(x = 1), box(x = 2)), "at @x, expected 1, observed 2")
  expect_match(within_tolerance(rel = 0.5)(1, 2), "off by 1")
  expect_match(near(.Machine$integer.max, -.Machine$integer.max), "off by")
})

test_that("no tolerance excuses anything but a distance", {
  anything_near <- within_tolerance(abs = 10, rel = 10)
  big <- function(bits) structure(bits, class = "integer64")
  pairs <- list(
    list(1, NA_real_), list(NA_real_, NaN), list(Inf, 1), list(Inf, -Inf), list(1, c(1, 1)),
    list(1, numeric()), list(1, NULL), list(NULL, 1), list(1, "1"), list(1, TRUE), list(1, list(1)),
    list(c(a = 1), c(b = 1)), list(1:4, matrix(1:4, 2)), list(factor(1:2), factor(2:1)),
    list(list(1), list(1, 1)), list(big(0), big(1e-320)), list(sum, prod), list(quote(a), quote(b))
  )
  for (pair in pairs) expect_match(anything_near(pair[[1]], pair[[2]]), "expected")
})

test_that("only a distance is blamed on the tolerance", {
  near <- within_tolerance(abs = 0.1)
  expect_identical(near(c(a = 1), c(b = 1)), 'expected attribute names = "a", observed "b"')
  expect_identical(near(list(x = 1), list(x = c(1, 1))), "at $x, expected length 1, observed 2")
  expect_identical(near("a", "b"), 'expected "a", observed "b"')
})

test_that("bounds are checked, and reported also when they are met", {
  expect_refused(within_tolerance(), "needs")
  for (bound in list(-1, NA_real_, Inf, "1", 1:2)) expect_refused(within_tolerance(bound), "`abs`")
  expect_output(
    print(outcome(1.1, 1, value_comparer = within_tolerance(abs = 0.2))),
    "expected  1 (within abs = 0.2)\n  observed  1.1",
    fixed = TRUE
  )
})
