#!/usr/bin/env bash
# Checks docs/api.txt against the signatures in the library's documentation.
# OROGEN_BLESS=1 writes the listing anew.
set -euo pipefail
cd "$(dirname "$0")/.."

pages=${CARGO_TARGET_DIR:-target}/doc/orogen
rm -rf "$pages"
RUSTDOCFLAGS="-D warnings" cargo doc --locked --no-deps --no-default-features --lib

listing() {
  local page
  for page in $(cd "$pages" && LC_ALL=C ls -- *.*.html); do
    sed 's/id="blanket-implementations".*//; s/<span class="[^"]*">/ /g' <(tr '\n' ' ' <"$pages/$page") |
      sed -E 's#<pre class="rust item-decl">|<h3 class="code-header">#\n@#g; s#<h4 class="code-header">#\n@  #g' |
      sed -nE 's#</(pre|h3|h4)>.*##; s#<summary.*</summary>##; s/<[^>]*>//g; s/([^@ ]) +/\1 /g; s/^@//p' |
      sed 's/&lt;/</g; s/&gt;/>/g; s/&amp;/\&/g; s/&#39;/'"'"'/g' |
      grep -E '^(pub |#\[|  pub |impl)' |
      grep -vE '^impl !?(Freeze|Unpin|UnsafeUnpin|(Ref)?UnwindSafe|StructuralPartialEq) '
    echo
  done
}

if [ -n "${OROGEN_BLESS:-}" ]; then
  listing >docs/api.txt
fi
listing | diff docs/api.txt - || {
  echo "The public API has changed. If that is meant, run: OROGEN_BLESS=1 scripts/api.sh" >&2
  exit 1
}
