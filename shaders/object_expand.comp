#version 450
// Turns batches into the clusters of the draws, one workgroup a batch. It culls each original,
// and each cluster of a proxy.

#include "object_work.glsl"

const uint HAS_IMAGE = 1 << 14;

// A transform from a page's steps to the space of its node's lowest corner, by rows.
struct Placed {
    mat3x4 rows;
    vec3 corner;
    uint level;
};

ivec2 page_at(uint slot) {
    uint page = slot_of(slot);
    return slot_place(int(page), int(frame.page_columns_log2)) * ivec2(PAGE_TEXELS, 1);
}

uint cull(Placed it, uint places, vec3 low, vec3 high, bool use_horizon) {
    vec3 centre = vec4(0.5 * (low + high), 1.0) * it.rows + less_eye(it.corner, frame.params.cull_eye);
    vec3 half_m = vec4(0.5 * (high - low), 0.0) * mat3x4(abs(it.rows[0]), abs(it.rows[1]), abs(it.rows[2]));
    return places_of(places, centre - half_m, centre + half_m, use_horizon && frame.use_horizon != 0);
}

// Returns whether there was room. A full list keeps its count at its length, whatever the order of
// the atomics.
bool append(uint draw, mat3x4 rows, uvec4 uv_map, uvec4 cluster, uvec4 header) {
    uint index = atomicAdd(counts.totals.clusters[draw], 1);
    if (index >= frame.list_lengths[draw]) {
        atomicMin(counts.totals.clusters[draw], frame.list_lengths[draw]);
        atomicOr(counts.totals.limit_hit, 1);
        return false;
    }
    if (index < frame.indexed_lengths[draw]) {
        atomicAdd(counts.totals.vertices[draw], vertices_of(header, draw));
        if (index % GROUP_CLUSTERS == 0) {
            atomicMax(counts.index_groups.x, index / GROUP_CLUSTERS + 1);
        }
    }
    ivec2 record = record_at(frame.list_starts[draw] + index);
    imageStore(object_records, record, floatBitsToUint(rows[0]));
    imageStore(object_records, record + ivec2(1, 0), floatBitsToUint(rows[1]));
    imageStore(object_records, record + ivec2(2, 0), floatBitsToUint(rows[2]));
    imageStore(object_records, record + ivec2(3, 0), uv_map);
    imageStore(object_records, record + ivec2(4, 0), cluster);
    return true;
}

// Returns those of `places` whose list turned out to be full.
uint add_cluster(Placed it, uint slot, uint places, bool use_horizon) {
    ivec2 page = page_at(slot);
    uvec4 header = read_page(page, 1);
    places = cull(it, places, vec3(header.xyz & 0xffffu), vec3(header.xyz >> 16), use_horizon);
    if (places == 0) {
        return 0;
    }
    uvec4 material = read_page(page, 2);
    uint style = material.y | (material.x == NONE ? 0 : HAS_IMAGE | slot_of(material.x) << 16);
    uvec4 cluster = uvec4(page.x | page.y << 16, style, it.level, determinant(mat3(it.rows)) < 0.0);
    vec3 corner = less_eye(it.corner, frame.eye);
    mat3x4 rows = it.rows + outerProduct(vec4(0.0, 0.0, 0.0, 1.0), corner);
    uvec4 uv_map = read_page(page, 0);
    uint full = 0;
    if ((places & IN_VIEW) != 0 && !append(min(material.z, SHADOW_DRAW - 1), rows, uv_map, cluster, header)) {
        full |= IN_VIEW;
    }
    if ((places & IN_SHADOW_BOX) != 0 && !append(SHADOW_DRAW, rows, uv_map, cluster, header)) {
        full |= IN_SHADOW_BOX;
    }
    return full;
}

void add_proxy(ObjectNode node, uint places) {
    vec3 size_m = node.max - node.min;
    Placed it = Placed(mat3x4(max(max(size_m.x, size_m.y), size_m.z) / 65535.0), node.min, node.level + 1);
    for (uint page = gl_LocalInvocationIndex; page < node.proxy_pages; page += GROUP) {
        // A cluster on edited ground may lie above or below its node's box.
        it.rows[1].w = it.rows[1].y * float(int(read_page(page_at(node.first_proxy_slot + page), 2).w));
        add_cluster(it, node.first_proxy_slot + page, places, true);
    }
    if (gl_LocalInvocationIndex == 0 && (places & IN_VIEW) != 0) {
        atomicAdd(counts.totals.proxies, 1);
    }
}

void add_originals(ObjectNode node, uint node_places) {
    for (uint index = gl_LocalInvocationIndex; index < node.originals; index += GROUP) {
        ivec2 page = page_at(node.first_originals_slot + index / PAGE_INSTANCES);
        uint first = index % PAGE_INSTANCES * 4;
        Placed it = Placed(mat3x4(
            uintBitsToFloat(read_page(page, first)),
            uintBitsToFloat(read_page(page, first + 1)),
            uintBitsToFloat(read_page(page, first + 2))), node.min, 0);
        uvec4 model = read_page(page, first + 3);
        uint places = cull(it, node_places, vec3(0.0), vec3(halves(model.z), model.w), true);
        atomicAdd(counts.totals.originals, places & IN_VIEW);
        // Stopping at a full list bounds this pass too, however large the models are.
        for (uint cluster = 0; places != 0 && cluster < model.y; cluster++) {
            places &= ~add_cluster(it, model.x + cluster, places, false);
        }
    }
}

void main() {
    uint count = counts.totals.batches;
    for (uint index = gl_WorkGroupID.x; index < count; index += gl_NumWorkGroups.x) {
        // The last batches are the finest, so this order is roughly near to far.
        uint batch = words[batches_start() + count - 1 - index];
        if ((batch & IS_PROXY) != 0) {
            add_proxy(object_nodes[batch >> 3], batch & (IS_PROXY - 1));
        } else {
            add_originals(object_nodes[batch >> 3], batch & (IS_PROXY - 1));
        }
    }
}
