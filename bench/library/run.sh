#!/bin/sh
# Installs the library, qualifies it, and adjudicates the verdicts. See docs/whole-library.md.
#
#   bench/library/run.sh [<package>...]
#
# It uses the valpack in build/library, and writes to build/whole-library.
set -eu

here=$(dirname "$(realpath "$0")")
build=$(realpath "$here/../..")/build
output=$build/whole-library
export R_LIBS="$build/library"

sh "$here/install.sh"
rm -rf "$output"
mkdir -p "$output"
sh "$here/isolate.sh" 7200 Rscript "$here/record.R" "$output" "$@"
sh "$here/isolate.sh" 7200 Rscript "$here/check.R" "$output"
Rscript "$here/adjudicate.R" "$output"
