#!/usr/bin/env bash
# Installs the libraries that `cargo test` has built, and builds and runs C programs against them.
set -euo pipefail
here=$(cd "$(dirname "$0")/.." && pwd)
built=${1:?usage: run.sh TARGET/debug}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
"$here/install.sh" "$work" "$built/deps"
export PKG_CONFIG_PATH=$work/lib/pkgconfig LD_LIBRARY_PATH=$work/lib
read -ra flags <<<"$(pkg-config --cflags --libs orogen vulkan)"
warnings=(-Wall -Wextra -Wpedantic -Wconversion -Werror)

c++ "${warnings[@]}" -fsyntax-only -x c++ include/orogen.h
cc -std=c99 "${warnings[@]}" "$here/tests/queries.c" "${flags[@]}" -o queries
./queries
cc -std=c99 "${warnings[@]}" "$here/example/depth.c" "${flags[@]}" -o depth
cmake -S "$here/example" -B static -DCMAKE_PREFIX_PATH="$work" >/dev/null
cmake --build static >/dev/null

eye=300,1900,3700 aim=2000,600,2000
"$built/orogen" generate -o dem.tif --size 257 --seed 2 >/dev/null
"$built/orogen" render dem.tif --device 0 --size 640x360 --eye $eye --look-at $aim -o a.png --depth expected.pfm
for program in ./depth static/depth; do
  VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation VK_LOADER_DEBUG=layer \
    VK_LAYER_ENABLES=VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT \
    $program dem.tif depth.pfm $eye $aim >log 2>&1 || { cat log; exit 1; }
  grep -q "Insert.*VK_LAYER_KHRONOS_validation" log
  if grep -E "Validation (Error|Warning)" log; then exit 1; fi
  cmp depth.pfm expected.pfm
done
echo "The C library passed."
