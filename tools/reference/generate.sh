#!/bin/sh
# Writes inst/reference and the table of coverage in docs/reference.md again.
# With --check, it writes nothing, and fails if they would change.
set -eu

cd "$(dirname "$0")/../.."
venv=build/reference-venv
pins=tools/reference/requirements.txt

if ! cmp -s "$pins" "$venv/requirements.txt"; then
  python3 -m venv "$venv"
  "$venv/bin/pip" install --quiet --disable-pip-version-check --requirement "$pins"
  cp "$pins" "$venv/requirements.txt"
fi
# The matrices are small, so threads would only cost time.
OPENBLAS_NUM_THREADS=1 exec "$venv/bin/python" -B tools/reference/generate.py "$@"
