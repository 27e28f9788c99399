#!/bin/sh
# Installs the Python package as a user would, in target/venv, and runs its tests. Arguments go to pytest.
set -eu
cd "$(dirname "$0")/.."

. tests/packages.sh
python3 -c 'import ensurepip' 2>/dev/null || install_packages python3 python3-venv

target="${CARGO_TARGET_DIR:-$PWD/target}"
[ -x "$target/venv/bin/pip" ] || python3 -m venv "$target/venv"
# An unoptimised build of the dependencies is much quicker, and keeps the debug assertions.
MATURIN_PEP517_ARGS="--profile dev" "$target/venv/bin/pip" install --quiet '.[test]'

# Some tests compare the package with the command, which `cargo test` has built.
[ ! -x "$target/debug/lifegrid" ] || export LIFEGRID_COMMAND="$target/debug/lifegrid"
exec "$target/venv/bin/pytest" --quiet "$@"
