#!/usr/bin/env bash
# Builds the C library and installs it under a prefix, with its header, the GLSL include, and the files for
# pkg-config and CMake. With a second argument, it takes the libraries that are already in that folder.
set -euo pipefail
prefix=${1:?usage: install.sh PREFIX [BUILT]}
here=$(cd "$(dirname "$0")" && pwd)
built=${2:-$here/../../target/release}
if [ $# -lt 2 ]; then
  cargo build --locked --release --manifest-path "$here/Cargo.toml" --target-dir "$built/.."
fi
shared=so versioned=so.1
if [ "$(uname)" = Darwin ]; then shared=dylib versioned=1.dylib; fi

mkdir -p "$prefix"/{include,share/orogen/glsl,lib/pkgconfig,lib/cmake/Orogen}
install -m 755 "$built/liborogen_c.$shared" "$prefix/lib/liborogen.$versioned"
ln -sf "liborogen.$versioned" "$prefix/lib/liborogen.$shared"
install -m 644 "$built/liborogen_c.a" "$prefix/lib/liborogen.a"
install -m 644 "$here/include/orogen.h" "$prefix/include"
install -m 644 "$here/../../shaders/host/orogen.glsl" "$prefix/share/orogen/glsl"
install -m 644 "$here/OrogenConfig.cmake" "$prefix/lib/cmake/Orogen"
version=$(sed -n 's/^version = "\(.*\)"/\1/p' "$here/Cargo.toml")
sed "s/@VERSION@/$version/" "$here/orogen.pc.in" >"$prefix/lib/pkgconfig/orogen.pc"
sed "s/@VERSION@/$version/" "$here/OrogenConfigVersion.cmake.in" >"$prefix/lib/cmake/Orogen/OrogenConfigVersion.cmake"
