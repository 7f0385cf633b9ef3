#!/usr/bin/env bash
# Installs CesiumJS and VTK under target/peers, and compares Orogen with them on one DEM.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
root=$(cd "$here/../.." && pwd)
# shellcheck source=scripts/packages.sh
. "$root/scripts/packages.sh"
# shellcheck source=benches/peers/install.sh
. "$here/install.sh"

export OROGEN=${OROGEN:-$root/target/release/orogen}
command -v "$OROGEN" >/dev/null || {
  echo "peers: $OROGEN was not found; run 'cargo build --release', or set OROGEN" >&2
  exit 1
}

need_runtimes
packages=()
command -v "${CHROMIUM:-chromium}" >/dev/null || packages+=(chromium)
has_library libEGL_mesa.so.0 || packages+=(libegl-mesa0 libgl1-mesa-dri)
has_library libEGL.so.1 || packages+=(libegl1)
has_library libGL.so.1 || packages+=(libgl1)
has_library libvulkan.so.1 || packages+=(libvulkan1)
has_vulkan_driver || packages+=(mesa-vulkan-drivers)
[ ${#packages[@]} -eq 0 ] || need "${packages[@]}"

export PEERS_HOME=$root/target/peers
install_python "$here" "$PEERS_HOME"
install_node "$here" "$PEERS_HOME"
export PYTHONPYCACHEPREFIX=$PEERS_HOME/bytecode
exec "$PEERS_HOME/python/bin/python" "$here/compare.py" "$@"
