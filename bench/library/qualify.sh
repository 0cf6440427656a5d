#!/bin/sh
# Qualifies packages with the R on the PATH and the valpack in R_LIBS, and adjudicates the verdicts.
#
#   qualify.sh <output folder> [<package>...]
#
# The packages' new rows replace any that the folder holds for them.
set -eu

here=$(dirname "$(realpath "$0")")
mkdir -p "$1"
output=$(realpath "$1")
shift

# A copy, so that valpack can be rebuilt during the run.
valpack=$(Rscript -e 'cat(find.package("valpack"))')
rm -rf "$output/library"
mkdir "$output/library"
cp -a "$valpack" "$output/library"
export R_LIBS="$output/library"

sh "$here/isolate.sh" 14400 Rscript "$here/record.R" "$output" "$@"
sh "$here/isolate.sh" 14400 Rscript "$here/check.R" "$output"
Rscript "$here/adjudicate.R" "$output"
