// From a point of a triangle to the three nodes round it (see layout.py and placement.py).
// Nodes are numbered: the instances' probes, the floor's, and then the followers.

#include "wgsl/math.wgsl"
#include "wgsl/table.wgsl"

// Whether the scene has a floor with tiles of probes.
#slot const HAS_TILED_FLOOR

@group(1) var<uniform> probe_set: ProbeSet;
@group(1) var probe_layouts: texture_2d<u32>;

struct NearNodes {
    indices: vec3u,
    weights: vec3f,  // all 0 where the instance has no probes
    is_wall: bool,   // the triangle is several probes wide
}

// The weights in the half of a cell that holds `part`: for (0, 0), then (1, 0) or (0, 1), then (1, 1).
fn half_cell_weights(part: vec2f) -> vec3f {
    return vec3f(1.0 - max(part.x, part.y), abs(part.x - part.y), min(part.x, part.y));
}

fn layout_word(first_texel: u32, index: u32) -> u32 {
    let texel = table_texel(probe_layouts, first_texel + index / 4u);
    let pair = select(texel.xy, texel.zw, (index & 2u) != 0u);
    return select(pair.x, pair.y, (index & 1u) != 0u);
}

// `entry` is the lattice's first word, apex, stretch and rows (see lattice.py).
fn near_in_lattice(first_texel: u32, entry: vec4u, weights: vec3f) -> NearNodes {
    let from_apex = saturate(select(select(weights, weights.yzx, entry.y == 1u), weights.zxy, entry.y == 2u));
    let stretch = f32(max(entry.z, 1u));
    let down = min(from_apex.y + from_apex.z, 0.99999) * f32(entry.w);
    let row = floor(down);
    let segments = ceil((vec2f(row, row + 1.0) - 0.5) / stretch) * vec2f(min(row, 1.0), 1.0);
    let share = min(from_apex.z / max(from_apex.y + from_apex.z, 1e-9), 0.99999);
    let along = share * mix(segments.x, segments.y, down - row);
    let part = vec2f(fract(along), down - row);
    let start = row + segments.x * (row - 1.0 - 0.5 * stretch * (segments.x - 1.0));
    let above = select(0u, entry.x + u32(i32(start + floor(along))), entry.w > 0u);
    let below = above + u32(i32(segments.x)) + 1u;
    let beside = select(below, above + 1u, part.x > part.y);
    let nodes = vec3u(layout_word(first_texel, above), layout_word(first_texel, beside), layout_word(first_texel, below + 1u));
    return NearNodes(nodes, half_cell_weights(part), entry.w >= 3u * entry.z);
}

// Counted within the layout.
fn near_in_layout(placement: Placement, triangle: u32, weights: vec3f) -> NearNodes {
    let entry = table_texel(probe_layouts, placement.first_entry + select(0u, triangle, placement.probes > 0u));
    var near = NearNodes(entry.xyz, saturate(weights), false);
    if entry.w > 0u {
        near = near_in_lattice(placement.first_entry, entry, weights);
    }
    near.weights *= f32(placement.probes > 0u);
    return near;
}

fn node_numbers(placement: Placement, in_layout: vec3u, is_front: bool) -> vec3u {
    let side = u32(placement.has_back && !is_front);
    let first_probe = placement.first_probe + side * placement.probes;
    let first_follower = probe_set.probes + placement.first_follower + side * placement.followers - placement.probes;
    let numbers = in_layout + select(vec3u(first_follower), vec3u(first_probe), in_layout < vec3u(placement.probes));
    return select(vec3u(0u), numbers, placement.probes > 0u);
}

fn is_on_tiles(instance: u32, face_normal: vec3f) -> bool {
    return HAS_TILED_FLOOR && instance == probe_set.floor.instance && dot(face_normal, probe_set.floor.normal) > 0.999;
}

// `place` is in the root's square (see floor.py).
fn near_in_tiles(place: vec2f) -> NearNodes {
    var within = clamp(place, vec2f(0.0), vec2f(0.9999999));
    var node = 0u;
    while node < FLOOR_LEAF {
        let children = table_texel(probe_layouts, probe_set.floor.first_node + node);
        let is_upper = within >= vec2f(0.5);
        let pair = select(children.xy, children.zw, is_upper.y);
        node = select(pair.x, pair.y, is_upper.x);
        within = 2.0 * within - vec2f(is_upper);
    }
    let cell = vec2u(within * f32(FLOOR_CELLS));
    let part = fract(within * f32(FLOOR_CELLS));
    let first = probe_set.first_floor_probe + ((node - FLOOR_LEAF) * (FLOOR_CELLS + 1u) + cell.y) * (FLOOR_CELLS + 1u) + cell.x;
    return NearNodes(first + vec3u(0u, select(FLOOR_CELLS + 1u, 1u, part.x > part.y), FLOOR_CELLS + 2u), half_cell_weights(part), false);
}

fn place_on_floor(position: vec3f) -> vec2f {
    return vec2f(dot(probe_set.floor.across, vec4f(position, 1.0)), dot(probe_set.floor.along, vec4f(position, 1.0)));
}

fn nearest_of(near: NearNodes) -> u32 {
    let later = select(near.indices.z, near.indices.y, near.weights.y >= near.weights.z);
    return select(later, near.indices.x, near.weights.x >= max3(near.weights));
}
