#!/usr/bin/env bash
# Installs what is missing, and runs every test on the software rasteriser, under validation.
# Arguments go to `cargo test`, and leave out the programs in C and Python.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=scripts/packages.sh
. scripts/packages.sh

need_cargo
need build-essential libvulkan1 mesa-vulkan-drivers vulkan-validationlayers libshaderc-dev \
  libx11-xcb1 libxcursor1 libxi6 libxkbcommon-x11-0 xvfb xdotool x11-apps weston

# Newer validation layers miss hazards on buffers without this.
export VK_KHRONOS_VALIDATION_SYNCVAL_SHADER_ACCESSES_HEURISTIC=true
cargo test --locked --workspace "$@"
[ $# -eq 0 ] || exit 0

need cmake pkg-config libvulkan-dev python3-venv
built=$(cd "${CARGO_TARGET_DIR:-target}/debug" && pwd)
bindings/c/tests/run.sh "$built"
bindings/python/tests/run.sh "$built"
