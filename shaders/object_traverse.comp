#version 450
// One level of the objects' tree: reads one list, appends children to the other, and leaves a
// batch for each proxy and each node's originals.

#include "object_work.glsl"

layout(push_constant) uniform Level { uint depth; };

const float HYSTERESIS = 1.125;
const uint BY_SCREEN_HEIGHT = 1;
const uint ORIGINALS_ONLY = 2;

void add_batch(uint batch) {
    uint index = atomicAdd(counts.totals.batches, 1);
    words[batches_start() + index] = batch;
    atomicMax(counts.batch_groups.x, min(index + 1, MAX_GROUPS));
}

// The squared distance, and the error or the size that the rule weighs against it.
vec2 measure(ObjectNode node) {
    vec3 low = less_eye(node.min + vec3(0.0, frame.params.lifts_m.x, 0.0), frame.params.lod_eye);
    vec3 high = less_eye(node.max + vec3(0.0, frame.params.lifts_m.y, 0.0), frame.params.lod_eye);
    bool by_height = frame.params.rule == BY_SCREEN_HEIGHT;
    vec3 way = by_height ? (low + high) * 0.5 : max(max(low, -high), 0.0);
    vec3 size_m = node.max - node.min;
    return vec2(dot(way, way), by_height ? max(max(size_m.x, size_m.y), size_m.z) : node.error_m);
}

float split_distance_m2(float measure_m, float split_scale, bool held) {
    float reach_m = measure_m * split_scale * (held ? HYSTERESIS : 1.0);
    return reach_m * reach_m;
}

// Whether a node with a proxy gives way to its originals and children. Adds the proxy if not.
bool opens(uint index, ObjectNode node, uint state, uint places) {
    uint mark = words[marks_start() + index];
    bool was_shown = mark >> 1 == frame.number - 1;
    vec2 measured = measure(node);
    bool can_hide = (state & TOPMOST) != 0 && frame.params.rule == BY_SCREEN_HEIGHT;
    if (can_hide && measured.x > split_distance_m2(measured.y, frame.params.hiding_scale, was_shown)) {
        return false;
    }
    bool is_near = measured.x < split_distance_m2(measured.y, frame.params.split_scale, was_shown && (mark & 1) == 1);
    bool is_ready = (state & (ORIGINALS | CHILDREN)) == (ORIGINALS | CHILDREN);
    bool is_open = is_ready && (is_near || (state & PROXY) == 0);
    words[marks_start() + index] = frame.number << 1 | uint(is_open);
    if (!is_open && (state & PROXY) != 0 && node.proxy_pages > 0) {
        add_batch(index << 3 | IS_PROXY | places);
    }
    return is_open;
}

void main() {
    if (gl_GlobalInvocationID.x >= counts.levels[depth].w) {
        return;
    }
    uint index = depth == 0 ? 0 : words[(depth & 1) * frame.node_count + gl_GlobalInvocationID.x];
    ObjectNode node = object_nodes[index];
    uint state = state_of(index);
    vec3 low = less_eye(node.min + vec3(0.0, frame.params.lifts_m.x, 0.0), frame.params.cull_eye);
    vec3 high = less_eye(node.max + vec3(0.0, frame.params.lifts_m.y, 0.0), frame.params.cull_eye);
    uint places = IN_VIEW | frame.params.casts_shadows * IN_SHADOW_BOX;
    places = places_of(places, low, high, frame.use_horizon != 0);
    bool uses_proxy = frame.params.rule != ORIGINALS_ONLY && node.error_m >= 0.0;
    if (places == 0 || (uses_proxy && !opens(index, node, state, places))) {
        return;
    }
    if ((state & ORIGINALS) != 0 && node.originals > 0) {
        add_batch(index << 3 | places);
    }
    uint first = atomicAdd(counts.levels[depth + 1].w, node.child_count);
    atomicMax(counts.levels[depth + 1].x, (first + node.child_count + GROUP - 1) / GROUP);
    for (uint child = 0; child < node.child_count; child++) {
        words[(~depth & 1) * frame.node_count + first + child] = node.first_child + child;
    }
}
