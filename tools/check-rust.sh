#!/bin/sh
# Stops, and says what to do, unless a new enough Rust is installed.
PATH="$PATH:$HOME/.cargo/bin"
wanted=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)
found=$(rustc --version 2>/dev/null | cut -d ' ' -f 2)

if [ -z "$found" ] || ! command -v cargo >/dev/null; then
  echo "valpack needs Rust $wanted or later, and cargo and rustc were not found." >&2
elif [ "$(printf '%s\n' "$wanted" "$found" | sort -t . -k 1,1n -k 2,2n | head -n 1)" != "$wanted" ]; then
  echo "valpack needs Rust $wanted or later, and this is Rust $found." >&2
else
  exit 0
fi
echo "Install it from https://rustup.rs, or run 'rustup update stable' if you have rustup." >&2
exit 1
