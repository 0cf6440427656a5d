#!/bin/sh
# Installs what is missing for a target, and says what it installs.
#
#   tools/setup.sh demo|test|lint|reference|slurm|bench|dist
set -eu

packages="cli rlang tibble whisker R6 glue"
programs="R:r-base-core cc:gcc"
tests="testthat withr processx ps progressr tinytest RUnit svUnit testit knitr rmarkdown jsonlite xml2"
tests="$tests callr covr DT future future.batchtools"
# Real packages that tests and benchmarks run.
subjects="codetools digest yaml data.table magrittr prettyunits stringr rpart"
subjects="$subjects MASS Matrix survival nlme cluster zoo xtable forcats purrr fs htmltools dplyr"
case "$1" in
  demo) ;;
  test)
    packages="$packages $tests $subjects"
    programs="$programs pandoc:pandoc chromium:chromium pdftotext:poppler-utils ssh-keygen:openssh-client"
    # So that a PDF can show Chinese.
    programs="$programs /usr/share/fonts/truetype/droid:fonts-droid-fallback"
    sh tools/setup-typst.sh
    ;;
  dist) packages="$packages remotes" programs="$programs git:git" ;;
  lint) packages="$packages $tests lintr roxygen2 codetools" ;;
  reference) packages="survival nlme MASS lme4" programs="$programs python3:python3 /usr/share/doc/python3-venv:python3-venv" ;;
  slurm)
    packages="$packages $tests"
    programs="$programs /usr/sbin/slurmctld:slurmctld /usr/sbin/slurmd:slurmd sbatch:slurm-client"
    programs="$programs /usr/sbin/munged:munge ss:iproute2"
    ;;
  bench)
    packages="$packages $tests RSQLite $(cat bench/*.txt)" programs="$programs /usr/bin/time:time"
    sh tools/setup-typst.sh
    ;;
esac

sh tools/check-rust.sh

missing_programs() {
  for pair in $programs; do
    # Ubuntu has Chromium only as a snap. Its one test is skipped there.
    [ "$pair" = chromium:chromium ] && grep -qs '^ID=ubuntu' /etc/os-release && continue
    command -v "${pair%%:*}" >/dev/null || [ -e "${pair%%:*}" ] || echo "${pair#*:}"
  done
  # R's headers, and the libraries that R links a package against.
  if has_apt && ! dpkg -s r-base-dev >/dev/null 2>&1 && is_debian_r; then echo r-base-dev; fi
}

missing_packages() {
  if command -v Rscript >/dev/null; then
    # shellcheck disable=SC2086
    Rscript -e 'cat(Filter(function(p) !nzchar(system.file(package = p)), unique(commandArgs(TRUE))))' $packages
  else
    echo "$packages" | sed 's/\bsplines\b//'
  fi
}

has_apt() { command -v apt-get >/dev/null; }
is_debian_r() { case "$(command -v R || true)" in "" | /usr/bin/R | /bin/R) ;; *) false ;; esac; }

if has_apt && is_debian_r; then
  wanted=$(missing_programs; for name in $(missing_packages); do echo "r-cran-$name"; done)
  wanted=$(echo "$wanted" | tr '[:upper:]\n' '[:lower:] ' | sed 's/ *$//')
  [ -n "$wanted" ] || exit 0
  echo "Installing with apt-get: $wanted"
  sudo=$([ "$(id -u)" = 0 ] || echo sudo)
  $sudo apt-get update -qq
  # shellcheck disable=SC2086
  $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $wanted >/dev/null
elif ! command -v Rscript >/dev/null; then
  echo "valpack needs R 4.2 or later. Install it from https://www.r-project.org." >&2
  exit 1
else
  wanted=$(missing_packages)
  [ -n "$wanted" ] || exit 0
  echo "Installing into build/library with install.packages(): $wanted"
  mkdir -p build/library
  # shellcheck disable=SC2086
  Rscript -e 'if (identical(unname(getOption("repos")), "@CRAN@")) chooseCRANmirror(ind = 1, local.only = TRUE)' \
    -e 'install.packages(commandArgs(TRUE), lib = "build/library")' $wanted
fi
