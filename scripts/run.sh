#!/usr/bin/env bash
# Installs what is missing, builds Orogen and runs it with these arguments. With no display, it
# renders a picture and a short benchmark in place of the window.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
# shellcheck source=scripts/packages.sh
. "$root/scripts/packages.sh"

need_cargo
packages=()
command -v c++ >/dev/null || packages+=(build-essential)
has_library libvulkan.so.1 || packages+=(libvulkan1)
has_vulkan_driver || packages+=(mesa-vulkan-drivers)
if [ -n "${DISPLAY:-}" ]; then
  has_library libX11-xcb.so || packages+=(libx11-xcb1)
  has_library libXcursor.so || packages+=(libxcursor1)
  has_library libXi.so || packages+=(libxi6)
  has_library libxkbcommon-x11.so || packages+=(libxkbcommon-x11-0)
fi
[ ${#packages[@]} -eq 0 ] || need "${packages[@]}"

orogen() {
  cargo run --release --locked --quiet --manifest-path "$root/Cargo.toml" --bin orogen -- "$@"
}
cargo build --release --locked --manifest-path "$root/Cargo.toml"

wants_window=true
[ "${1:-}" != view ] || shift
case "${1:-}" in
  -h | --help | -V | --version | help) wants_window=false ;;
  "" | -*) ;;
  *) ! orogen help "$1" >/dev/null 2>&1 || wants_window=false ;;
esac

if has_display || ! $wants_window; then
  orogen "$@"
else
  echo "orogen: there is no display, so here are a picture and a short benchmark" >&2
  mkdir -p orogen-out
  orogen render "$@" -o orogen-out/view.png
  orogen bench "$@" --out orogen-out --variants gpu,gpu-no-occlusion,cpu --paths ground,flight --frames 4
  echo "The picture is $PWD/orogen-out/view.png, and the report $PWD/orogen-out/report.html."
fi
