#!/bin/sh
# Builds the source package and checks it. An error or a warning fails.
set -eu

root=$(pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export CARGO_TARGET_DIR="${CARGO_TARGET_DIR:-$root/target}"
sh tools/build.sh "$work"
cd "$work"
# CRAN's index is only used to look for cycles, and may be out of reach.
mkdir -p repository/src/contrib && touch repository/src/contrib/PACKAGES
echo "options(repos = c(CRAN = 'file://$work/repository'))" > profile.R
# Debian lacks S7 and quarto. `make r45` runs their tests.
_R_CHECK_FORCE_SUGGESTS_=false _R_CHECK_TESTS_NLINES_=300 R_PROFILE_USER="$work/profile.R" R CMD check --no-manual valpack_*.tar.gz
! grep -E '^Status:.*(ERROR|WARNING)' valpack.Rcheck/00check.log
