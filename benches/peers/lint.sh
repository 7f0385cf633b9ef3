#!/usr/bin/env bash
# Installs the linters under target/peers-lint and runs them on this folder and scripts/gdal, with
# the tests of the error measure. It installs no peer.
set -euo pipefail
cd "$(dirname "$0")/../.."
# shellcheck source=scripts/packages.sh
. scripts/packages.sh
# shellcheck source=benches/peers/install.sh
. benches/peers/install.sh

tools=$PWD/target/peers-lint
need_runtimes
command -v shellcheck >/dev/null || need shellcheck
install_python benches/peers/lint "$tools"
install_node benches/peers/lint "$tools"
export PATH=$tools/python/bin:$tools/node_modules/.bin:$PATH PYTHONPYCACHEPREFIX=$tools/bytecode

shellcheck -x benches/peers/*.sh
for folder in benches/peers scripts/gdal; do
  ruff check --no-cache "$folder"
  ruff format --no-cache --check "$folder"
  env -C "$folder" mypy --strict --cache-dir "$tools/mypy" .
done
cd benches/peers
biome ci --error-on-warnings cesium
tsc --project cesium --typeRoots "$tools/node_modules/@types"
python -m unittest --quiet
