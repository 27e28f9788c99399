#!/bin/sh
# Runs every test, with the GPU required. On Debian or Ubuntu it first installs whatever is missing:
# lavapipe, a software GPU; Golly; and what the window's tests need. Arguments go to `cargo test`.
# The Python package's tests come last.
set -eu
cd "$(dirname "$0")/.."

packages="build-essential mesa-vulkan-drivers libvulkan1 xvfb openbox xdotool xclip golly
    libxkbcommon-x11-0 libxcursor1 libxi6 libx11-xcb1"
case "$*" in *mpi* | *--all-features*)
    packages="$packages libopenmpi-dev openmpi-bin libclang-dev pkg-config procps" ;;
esac

. tests/packages.sh
# shellcheck disable=SC2086 # The list is meant to be split.
install_packages $packages

# Without a runtime folder, Mesa's device-selection layer prints a false error for each device.
[ -n "${XDG_RUNTIME_DIR:-}" ] || export NODEVICE_SELECT=1
export LIFEGRID_REQUIRE_GPU=1
cargo test --locked "$@"
tests/python.sh
