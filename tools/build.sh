#!/bin/sh
# Builds the source package into a folder. With --vendor it holds the crates, and so installs
# without a network.
#
#   tools/build.sh <folder> [--vendor]
set -eu

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
# R CMD build would copy target/ before it read .Rbuildignore.
mkdir -p "$1" "$work/valpack"
tar -c --exclude=./target --exclude=./build --exclude=./.git . | tar -x -C "$work/valpack"
if [ "${2:-}" = --vendor ]; then
  cargo vendor --locked --quiet --respect-source-config "$work/vendor" >/dev/null
  # Packed, or R CMD build would drop files that cargo has checksums of.
  tar -c -J -f "$work/valpack/rust/vendor.tar.xz" -C "$work" vendor
fi
cd "$1"
R CMD build "$work/valpack"
