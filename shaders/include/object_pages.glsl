// The objects' pages: one row of texels each. See src/objects/pages.rs.

const int HEADER_TEXELS = 3;
const int CLUSTER_CORNERS = 192;
const int FIRST_INDEX_TEXEL = HEADER_TEXELS + CLUSTER_CORNERS;
const int PAGE_TEXELS = FIRST_INDEX_TEXEL + CLUSTER_CORNERS / 16;
const uint PAGE_INSTANCES = 48;
const uint NONE = 0xffffffffu;

uvec2 halves(uint word) { return uvec2(word & 0xffffu, word >> 16); }

// A cluster in a draw's list is a record of five texels. See src/render/objects/lists.rs.
ivec2 record_at(uint record) { return ivec2(record % 512 * 5, record / 512); }

// An index is a record's place in its list, and then this many bits for a corner.
const int CORNER_BITS = 8;
