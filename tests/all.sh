#!/bin/sh
# Runs every test, with the GPU required. On Debian or Ubuntu it first installs whatever is missing:
# lavapipe, a software GPU, and what the window's tests need. Arguments go to `cargo test`.
set -eu
cd "$(dirname "$0")/.."

packages="build-essential mesa-vulkan-drivers libvulkan1 xvfb openbox xdotool xclip
    libxkbcommon-x11-0 libxcursor1 libxi6 libx11-xcb1"
case "$*" in *mpi* | *--all-features*)
    packages="$packages libopenmpi-dev openmpi-bin libclang-dev pkg-config procps" ;;
esac

if command -v apt-get >/dev/null; then
    missing=""
    for package in $packages; do
        dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' ||
            missing="$missing $package"
    done
    if [ -n "$missing" ]; then
        echo "Installing$missing"
        as_root=""
        [ "$(id -u)" -eq 0 ] || as_root="sudo"
        $as_root apt-get update -qq
        # shellcheck disable=SC2086 # The list is meant to be split.
        $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing
    fi
fi

# Without a runtime folder, Mesa's device-selection layer prints a false error for each device.
[ -n "${XDG_RUNTIME_DIR:-}" ] || export NODEVICE_SELECT=1
LIFEGRID_REQUIRE_GPU=1 exec cargo test --locked "$@"
