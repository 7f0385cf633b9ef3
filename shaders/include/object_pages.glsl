// The objects' pages: one row of texels each. See src/hlod/pages.rs.

const int PAGE_TEXELS = 195;
const int HEADER_TEXELS = 3;
const uint PAGE_INSTANCES = 48;
const uint NONE = 0xffffffffu;

uvec2 halves(uint word) { return uvec2(word & 0xffffu, word >> 16); }
