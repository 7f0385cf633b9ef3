#!/usr/bin/env bash
# Runs a few tests of geometry and pictures on SwiftShader, whose compiler and rasteriser share
# nothing with lavapipe's.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=scripts/packages.sh
. scripts/packages.sh

need_cargo
need build-essential libvulkan1 vulkan-validationlayers libshaderc-dev chromium-common

driver=${SWIFTSHADER_ICD:-/usr/lib/chromium/vk_swiftshader_icd.json}
[ -f "$driver" ] || {
  echo "orogen: there is no $driver; set SWIFTSHADER_ICD to a vk_swiftshader_icd.json" >&2
  exit 1
}
export VK_ICD_FILENAMES=$driver VK_DRIVER_FILES=$driver OROGEN_DEVICE=swiftshader
unset OROGEN_BLESS

# run TEST. Cargo alone would pass when no test has that name.
run() {
  local output
  if ! output=$(cargo test --locked --workspace --tests -- --exact "$1") ||
    [[ $output != *" 1 passed"* ]]; then
    printf '%s\n' "$output" "orogen: $1 did not pass on SwiftShader" >&2
    return 1
  fi
  echo "$1 passes on SwiftShader"
}

run tests::render::geometry::the_mesh_is_closed_under_every_rule_and_patch_size_and_both_paths_agree
run tests::render::adaptive::the_gpu_and_any_number_of_threads_make_one_closed_mesh
run tests::render::adaptive::deferred_shading_gives_the_same_depth_and_picture
run tests::render::culling::near_the_ground_most_patches_are_culled_and_none_is_missed
run golden::the_pictures_match_the_golden_ones
