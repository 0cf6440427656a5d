# Records the examples of R's recommended packages into the folder that is named. Run it under two
# versions of R, and compare the folders, as the vignette "upgrade" does.

recommended <- c(
  "boot", "class", "cluster", "codetools", "foreign", "KernSmooth", "lattice", "MASS", "Matrix",
  "mgcv", "nlme", "nnet", "rpart", "spatial", "survival"
)
print(valpack::oq_record(recommended, network = FALSE, dir = commandArgs(trailingOnly = TRUE)))
