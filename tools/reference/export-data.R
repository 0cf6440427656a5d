# Prints a data set for the generators: doubles in hexadecimal, so that no bit is lost, and factors
# as their codes. This is all that R contributes to the reference suite.
#
#   Rscript export-data.R <package> <name>

arguments <- commandArgs(trailingOnly = TRUE)
columns <- as.data.frame(getExportedValue(arguments[[1L]], arguments[[2L]]))
columns <- lapply(columns, function(column) sprintf("%a", as.double(column)))
utils::write.csv(columns, row.names = FALSE, quote = FALSE)
