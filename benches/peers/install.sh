# shellcheck shell=bash
# Installs pinned packages into a folder, again only when the pins change. Sourced, not run.

# install_python PINS_FOLDER FOLDER makes the environment FOLDER/python.
install_python() {
  local pins=$1/requirements.txt venv=$2/python
  cmp -s "$pins" "$venv/installed" && return
  echo "orogen: installing $pins" >&2
  python3 -m venv --clear "$venv"
  "$venv/bin/pip" install --quiet --disable-pip-version-check --no-compile --no-deps -r "$pins" >&2
  cp "$pins" "$venv/installed"
}

# install_node PINS_FOLDER FOLDER makes FOLDER/node_modules.
install_node() {
  local pins=$1/package-lock.json
  cmp -s "$pins" "$2/node_modules/.installed" && return
  echo "peers: installing $pins" >&2
  mkdir -p "$2"
  cp "$1/package.json" "$pins" "$2"
  npm ci --prefix "$2" --ignore-scripts --no-audit --no-fund --loglevel error >&2
  cp "$pins" "$2/node_modules/.installed"
}

need_runtimes() {
  python3 -c 'import sys, ensurepip; sys.exit(sys.version_info < (3, 11))' 2>/dev/null || {
    echo "peers: install Python 3.11 or later, with its venv module" >&2
    return 1
  }
  command -v npm >/dev/null || {
    echo "peers: npm was not found; install Node.js 20.19 or later" >&2
    return 1
  }
}
