#!/usr/bin/env bash
# Installs the linters under target/peers-lint and runs them on this folder, with the tests of the
# error measure. It installs no peer.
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
cd benches/peers
ruff check --no-cache
ruff format --no-cache --check
mypy --strict --cache-dir "$tools/mypy" .
biome ci --error-on-warnings cesium
tsc --project cesium --typeRoots "$tools/node_modules/@types"
python -m unittest --quiet
