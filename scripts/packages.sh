# shellcheck shell=bash
# Installs the system packages that run.sh and test.sh need. Sourced, not run.

has_library() {
  PATH="$PATH:/sbin:/usr/sbin" ldconfig -p 2>/dev/null | grep -F "$1" >/dev/null
}

has_vulkan_driver() {
  [ -n "${VK_ICD_FILENAMES:-}${VK_DRIVER_FILES:-}" ] ||
    [ -n "$(find /usr/share/vulkan/icd.d /usr/local/share/vulkan/icd.d /etc/vulkan/icd.d \
      -name '*.json' 2>/dev/null)" ]
}

has_display() {
  [ -n "${DISPLAY:-}${WAYLAND_DISPLAY:-}" ] || [ "$(uname)" != Linux ]
}

# Installs those of the named Debian packages that are missing. Other systems only get the names.
need() {
  local package missing=() as_root=()
  if ! command -v apt-get >/dev/null; then
    echo "orogen: this needs your system's equivalents of: $*" >&2
    return
  fi
  for package in "$@"; do
    [ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] ||
      missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  echo "orogen: installing ${missing[*]}" >&2
  [ "$(id -u)" -eq 0 ] || as_root=(sudo)
  # One unreachable source is no reason to give up on the others.
  "${as_root[@]}" apt-get update -qq >&2 || true
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null || {
    echo "orogen: could not install them; as root, run: apt-get install ${missing[*]}" >&2
    return 1
  }
}

need_cargo() {
  command -v cargo >/dev/null || {
    echo "orogen: cargo was not found; install Rust 1.95 or later from https://rustup.rs" >&2
    return 1
  }
}
