#!/bin/sh
# Runs a command that runs packages' code. It gets loopback as its only network, a read-only R
# library, a throwaway home and working folder, and a process namespace of its own, so that
# whatever it leaves running can be seen, and ends with it.
#
#   isolate.sh <seconds> <command>...
set -eu

if [ $$ != 1 ]; then
  limit=$1
  shift
  # Outside the checkout, or usethis and its like would take that for their project.
  scratch=$(mktemp -d)
  trap 'rm -rf "$scratch"' EXIT
  mkdir "$scratch/home" "$scratch/tmp" "$scratch/work"
  as_root=$([ "$(id -u)" = 0 ] || echo --map-root-user)
  # shellcheck disable=SC2086
  timeout --signal=KILL --foreground "$limit" nice -n 19 \
    env -i PATH="$(dirname "$(command -v R)"):/usr/sbin:/usr/bin:/sbin:/bin" \
    LANG=C.UTF-8 TZ=UTC R_LIBS="${R_LIBS:-}" HOME="$scratch/home" TMPDIR="$scratch/tmp" \
    unshare $as_root --net --pid --mount-proc --kill-child --wd="$scratch/work" \
    sh "$(realpath "$0")" "$@"
  exit
fi

ip link set lo up
mount --bind -o ro "$(R RHOME)" "$(R RHOME)"
"$@" </dev/null
