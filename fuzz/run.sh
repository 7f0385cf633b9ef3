#!/usr/bin/env bash
# Fuzzes parsers with cargo-fuzz: run.sh [SECONDS] [TARGET...]
set -euo pipefail
cd "$(dirname "$0")"

# Each target, and the endings of the files that it starts from.
declare -A endings=(
  [orogen]=orogen [edits]=edits [hlod]=hlod [csv]=csv [gltf]=gltf
  [image]="tif msk webp exr png" [text]="asc xyz" [sidecar]="prj xml hdr wld msk"
)
seconds=${1:-180}
targets=("${@:2}")
[ ${#targets[@]} -gt 0 ] || targets=("${!endings[@]}")
command -v cargo-fuzz >/dev/null || cargo install cargo-fuzz --locked

for target in "${targets[@]}"; do
  mkdir -p "corpus/$target"
  for ending in ${endings[$target]}; do
    find seeds ../tests/fixtures -name "*.$ending" -type f -exec cp {} "corpus/$target" \;
  done
  # The parsers are safe Rust, so no sanitiser is needed, and nor is a nightly compiler.
  OROGEN_FUZZ=$target cargo fuzz run --fuzz-dir . --sanitizer none --debug-assertions --codegen-units 16 \
    parsers "corpus/$target" -- -max_total_time="$seconds" -timeout=10 -verbosity=0 -print_final_stats=1
done
