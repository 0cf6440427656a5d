#!/bin/sh
# Puts conda-forge's Typst and Quarto into build/bin, if they are missing. Debian has neither.
set -eu

if command -v typst >/dev/null && command -v quarto >/dev/null; then exit 0; fi
if ! command -v micromamba >/dev/null; then
  echo "Without Typst and Quarto, or micromamba to install them, their tests are skipped."
  exit 0
fi

echo "Installing with micromamba: typst quarto"
env=$(pwd)/build/quarto
micromamba create -y -q -p "$env" -c conda-forge typst quarto >/dev/null
mkdir -p build/bin
ln -sf "$env/bin/typst" build/bin/typst
# Quarto's launcher needs the variables that activating its environment sets.
cat > build/bin/quarto <<EOF
#!/bin/sh
export CONDA_PREFIX='$env'
for script in "\$CONDA_PREFIX"/etc/conda/activate.d/*.sh; do . "\$script"; done
exec "\$CONDA_PREFIX/bin/quarto" "\$@"
EOF
chmod +x build/bin/quarto
