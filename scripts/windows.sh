#!/usr/bin/env bash
# Type-checks the library, the program and the examples for Windows. Nothing is linked or run.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=scripts/packages.sh
. scripts/packages.sh

need_cargo
need build-essential

target=x86_64-pc-windows-msvc
version=$(rustc --version | cut -d ' ' -f 2)
tools=${CARGO_TARGET_DIR:-target}/windows-tools
mkdir -p "$tools"
tools=$(cd "$tools" && pwd)

has_std() {
  [ -d "$1/lib/rustlib/$target/lib" ]
}

# Prints a sysroot that has the target's standard library, which it installs if need be.
find_sysroot() {
  local own conda=$tools/rust-$version
  own=$(rustc --print sysroot)
  if has_std "$own"; then
    echo "$own"
  elif has_std "$conda"; then
    echo "$conda"
  elif command -v rustup >/dev/null && rustup target add $target >&2; then
    echo "$own"
  elif command -v micromamba >/dev/null &&
    micromamba create --yes --quiet --no-deps --prefix "$conda" --override-channels \
      --channel conda-forge "rust-std-$target=$version" >&2; then
    echo "$conda"
  else
    echo "orogen: neither rustup nor micromamba could install Rust $version for $target" >&2
    return 1
  fi
}
sysroot=$(find_sysroot)

# Some dependencies compile C in their build scripts, which would need Microsoft's headers. A type
# check reads none of the result, so this compiler and archiver makes only an empty archive.
cat >"$tools/no-compiler" <<'END'
#!/bin/sh
for argument; do
  case $argument in -out:*) : >"${argument#-out:}" ;; esac
done
END
chmod +x "$tools/no-compiler"
for tool in CC CXX AR; do
  export "${tool}_${target//-/_}=$tools/no-compiler"
done

CARGO_ENCODED_RUSTFLAGS="--sysroot=$sysroot"$'\x1f'-Dwarnings \
  cargo check --locked --target $target --lib --bins --examples
