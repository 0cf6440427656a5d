#!/bin/sh
# Builds valpack for conda-forge's R 4.5 in build/r45, tests its verdicts there, and qualifies and
# adjudicates the packages in bench/packages.txt.
set -eu

cd "$(dirname "$0")/../.."
build=$PWD/build/r45

if [ ! -x "$build/env/bin/R" ]; then
  command -v micromamba >/dev/null || { echo "This needs micromamba on the PATH." >&2; exit 1; }
  tests="testthat withr processx ps progressr tinytest RUnit knitr rmarkdown jsonlite xml2"
  tests="$tests covr DT future prettyunits Matrix callr S7 quarto"
  names=$(printf 'r-%s\n' $tests $(grep -vx splines bench/packages.txt))
  echo "Installing R 4.5 and its packages into build/r45/env with micromamba"
  micromamba create -q -y -p "$build/env" -c conda-forge r-base=4.5 quarto $(echo "$names" | tr A-Z a-z)
fi
# Quarto's launcher needs what activating the environment sets.
for script in "$build"/env/etc/conda/activate.d/*deno*.sh "$build"/env/etc/conda/activate.d/quarto.sh; do . "$script"; done
export PATH="$build/env/bin:$PATH" R_LIBS="$build/library" CARGO_TARGET_DIR="$build/target"

# From a copy, because the objects in src/ belong to the other R.
rm -rf "$build/source" "$build/output"
mkdir -p "$build/source" "$build/library"
tar -c --exclude=./target --exclude=./build --exclude=./.git . | tar -x -C "$build/source"
R CMD INSTALL --preclean --library="$build/library" "$build/source"

Rscript tools/test.R '^(fixtures|guards|top-level|attempts|processes|script-ends|frameworks|isolation|own-trouble|reach|reuse|test|trace|vignettes|oq-)'
sh bench/library/qualify.sh "$build/output" $(cat bench/packages.txt)
