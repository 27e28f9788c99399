#!/bin/sh
# Installs the Python package as a user would, in target/venv, and runs its tests. Arguments go to pytest.
set -eu
cd "$(dirname "$0")/.."

. tests/packages.sh
python3 -c 'import ensurepip' 2>/dev/null || install_packages python3 python3-venv

target="${CARGO_TARGET_DIR:-$PWD/target}"
[ -x "$target/venv/bin/pip" ] || python3 -m venv "$target/venv"
# By way of the source distribution, so that a file which that leaves out is noticed.
"$target/venv/bin/pip" install --quiet 'maturin>=1.9.4,<2'
rm -rf "$target/sdist"
"$target/venv/bin/maturin" sdist --out "$target/sdist" >/dev/null
# An unoptimised build of the dependencies is much quicker, and keeps the debug assertions.
CARGO_TARGET_DIR="$target" MATURIN_PEP517_ARGS="--profile dev" \
    "$target/venv/bin/pip" install --quiet "$(echo "$target"/sdist/*.tar.gz)[test]"

# Some tests compare the package with the command, which `cargo test` has built.
[ ! -x "$target/debug/lifegrid" ] || export LIFEGRID_COMMAND="$target/debug/lifegrid"
exec "$target/venv/bin/pytest" --quiet "$@"
