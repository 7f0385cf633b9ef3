#!/usr/bin/env bash
# Fuzzes parsers with cargo-fuzz: run.sh [SECONDS] [orogen|hlod|asc|tif|csv|gltf ...]
set -euo pipefail
cd "$(dirname "$0")"

seconds=${1:-180}
parsers=("${@:2}")
[ ${#parsers[@]} -gt 0 ] || parsers=(orogen hlod asc tif csv gltf)
command -v cargo-fuzz >/dev/null || cargo install cargo-fuzz --locked

for parser in "${parsers[@]}"; do
  mkdir -p "corpus/$parser"
  find seeds ../tests/fixtures -name "*.$parser" -type f -exec cp {} "corpus/$parser" \;
  # The parsers are safe Rust, so no sanitiser is needed, and nor is a nightly compiler.
  OROGEN_FUZZ=$parser cargo fuzz run --fuzz-dir . --sanitizer none --debug-assertions --codegen-units 16 \
    parsers "corpus/$parser" -- -max_total_time="$seconds" -timeout=10 -verbosity=0 -print_final_stats=1
done
