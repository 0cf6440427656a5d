#!/bin/sh
# Installs those of Debian's packages in packages.txt that are missing, and the tools of isolate.sh.
set -eu

missing=
for name in iproute2 util-linux $(sed 's/.*/r-cran-\L&/' "$(dirname "$0")/packages.txt"); do
  dpkg -s "$name" 2>/dev/null | grep -q '^Status:.* installed' || missing="$missing $name"
done
[ -n "$missing" ] || exit 0

echo "Installing with apt-get:$missing"
sudo=$([ "$(id -u)" = 0 ] || echo sudo)
$sudo apt-get update -qq
# shellcheck disable=SC2086
$sudo env DEBIAN_FRONTEND=noninteractive apt-get -o DPkg::Lock::Timeout=600 install -y -qq \
  --no-install-recommends $missing >/dev/null
