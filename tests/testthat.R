library(testthat)
library(valpack)

test_check("valpack")
