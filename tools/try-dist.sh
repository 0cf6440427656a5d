#!/bin/sh
# Installs valpack in the two ways that users do, and runs the main job: from the vendored tarball
# with no network and no cached crates, and with remotes from a clone. Linux only.
set -eu

root=$(pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
unset CARGO_TARGET_DIR
cd "$work"
mkdir from-tarball from-git

main_job() {
  R_LIBS="$work/$1" Rscript -e 'oq <- valpack::oq_record("whisker", dir = tempfile())' \
    -e 'stopifnot(oq$summary$pass > 0, oq$summary$fail + oq$summary$harness == 0)' \
    -e 'cat("It works from", find.package("valpack"), "\n")'
}

CARGO_HOME="$work/cargo" unshare --map-root-user --net \
  R CMD INSTALL --library=from-tarball "$root"/build/dist/valpack_*.tar.gz
main_job from-tarball

git clone --quiet "$root" clone
R_LIBS="$work/from-git" Rscript -e 'remotes::install_git(commandArgs(TRUE), upgrade = "never")' \
  "file://$work/clone"
main_job from-git
