#!/usr/bin/env bash
# Builds the wheel, installs it in a fresh environment outside the checkout, and tests it there.
# With --lint, it runs ruff and mypy instead.
set -euo pipefail
here=$(cd "$(dirname "$0")/.." && pwd)
built=${1:?usage: run.sh TARGET/debug [--lint]}
tools=$built/python
# shellcheck source=benches/peers/install.sh
. "$here/../../benches/peers/install.sh"
install_python "$here/tests" "$built"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export PATH=$tools/bin:$PATH PYTHONPYCACHEPREFIX=$tools/bytecode
cd "$here"

if [ "${2:-}" = --lint ]; then
  ruff check --no-cache
  ruff format --no-cache --check
  mypy --cache-dir "$tools/mypy" orogen
  exit
fi

maturin build --quiet --locked --profile dev --features as-tested --compatibility off --out "$work"
python -m venv --without-pip "$work/fresh"
pip --python "$work/fresh" install --quiet --disable-pip-version-check --no-index --no-deps "$work"/*.whl
cd "$work"
# The other packages come from the pinned environment, which has no orogen.
PYTHONPATH=$(echo "$tools"/lib/python*/site-packages) OROGEN_PROGRAM=$built/orogen \
  fresh/bin/python -m pytest --quiet "$here/tests"
