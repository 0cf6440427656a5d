# What watching the package costs.

source("bench/measure.R")
source("bench/altered.R")
source("bench/debian-sources.R")

copies <- list(
  unwatched = altered_valpack(can_be_watched = function(batch) FALSE),
  watched = altered_valpack()
)
suites <- readLines("bench/suites.txt")
side_by_side("Examples of 30 packages", copies, benchmark_packages)
sources <- debian_sources(suites)
side_by_side("Tests of 24 packages", copies, suites, types = "tests", sources = sources)
