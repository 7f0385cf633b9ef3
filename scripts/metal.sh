#!/usr/bin/env bash
# Translates every shader to Metal, as MoltenVK does. SPIRV-Cross carries most names over as they
# are, so a name that Metal reserves is an error too.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=scripts/packages.sh
. scripts/packages.sh

need spirv-cross spirv-tools

cpp_keywords=(
  alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t
  char32_t class co_await co_return co_yield compl concept const const_cast consteval constexpr
  constinit continue decltype default delete 'do' double dynamic_cast 'else' enum explicit export
  extern false float 'for' friend goto 'if' inline int long mutable namespace new noexcept not not_eq
  nullptr operator or or_eq private protected public register reinterpret_cast requires return
  short signed sizeof static static_assert static_cast struct switch template this thread_local
  throw true try typedef typeid typename union unsigned using virtual void volatile wchar_t 'while'
  xor xor_eq
)
# The qualifiers `vertex`, `fragment` and `kernel` are not here, since SPIRV-Cross renames them.
metal_keywords=(
  bfloat constant device half object_data ray_data thread threadgroup threadgroup_imageblock
)
keywords=$(printf '%s\n' "${cpp_keywords[@]}" "${metal_keywords[@]}")

# The names of a module's variables, functions, types and members.
names() {
  spirv-dis --raw-id "$1" | sed -nE 's/^ *Op(Member)?Name [^"]*"([A-Za-z0-9_]+).*/\2/p' | sort -u
}

status=0
modules=(shaders/spirv/*.spv)
for module in "${modules[@]}"; do
  if ! spirv-cross --msl --msl-version 20300 "$module" >/dev/null; then
    echo "$module: cannot be translated to Metal" >&2
    status=1
  fi
  used=$(names "$module")
  if [ -z "$used" ]; then
    echo "$module: has no names to check" >&2
    status=1
  fi
  while read -r name; do
    echo "$module: '$name' is a keyword in Metal; rename it in the GLSL" >&2
    status=1
  done < <(grep -Fx "$keywords" <<<"$used")
done
[ $status -ne 0 ] || echo "${#modules[@]} shaders translate to Metal"
exit $status
