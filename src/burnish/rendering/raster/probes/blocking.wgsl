// What `shade` asks of the scene round a surface (see shading/unblocked.wgsl), answered from the three nearest probes.

#include "wgsl/table.wgsl"
#include "shading/surface.wgsl"
#include "rendering/raster/probes/floor.wgsl"
#include "rendering/raster/probes/probe.wgsl"

@group(1) var occlusion_layout: texture_2d<u32>;
@group(1) var occlusion_probes: texture_2d<u32>;

struct NearProbes {
    indices: vec3u,
    weights: vec3f,
}

// One probe's expansion of what it sees: the last two of its texels.
struct ProbeView {
    cover: vec4u,
    departure: vec4u,
}

// Everything is kept as a loss, so that zero is exactly the open sky.
struct Surroundings {
    open: f32,  // the share of the hemisphere that the scene's geometry leaves open
    lost: vec3f,
    bounced: vec3f,
    hidden_sources: mat2x4f,
    weights: vec3f,
    first: ProbeView,
    second: ProbeView,
    third: ProbeView,
}

// The weights in the half of a cell that holds `part`: for (0, 0), then (1, 0) or (0, 1), then (1, 1).
fn half_cell_weights(part: vec2f) -> vec3f {
    return vec3f(1.0 - max(part.x, part.y), abs(part.x - part.y), min(part.x, part.y));
}

fn layout_word(index: u32) -> u32 {
    let texel = table_texel(occlusion_layout, index / 4u);
    let pair = select(texel.xy, texel.zw, (index & 2u) != 0u);
    return select(pair.x, pair.y, (index & 1u) != 0u);
}

// `entry` is the lattice's first word, apex, stretch and rows (see lattice.py).
fn near_in_lattice(entry: vec4u, weights: vec3f) -> NearProbes {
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
    return NearProbes(vec3u(layout_word(above), layout_word(beside), layout_word(below + 1u)), half_cell_weights(part));
}

fn near_on_triangle(surface: Surface, placement: Placement) -> NearProbes {
    let is_used = placement.kind == ON_TRIANGLES;
    let entry = table_texel(occlusion_layout, select(0u, placement.first_triangle + surface.triangle, is_used));
    var near = NearProbes(entry.xyz, saturate(surface.weights));
    if entry.w > 0u {
        near = near_in_lattice(entry, surface.weights);
    }
    let first = select(placement.back_probes, placement.front_probes, surface.is_front);
    return NearProbes(select(vec3u(0u), near.indices + first, is_used), select(vec3f(0.0), near.weights, is_used));
}

fn near_on_floor(surface: Surface) -> NearProbes {
    let place = floor_grid_place(floor_coordinates(surface.position));
    let node = floor(place);
    let part = fract(place);
    let beside = node + select(vec2f(0.0, 1.0), vec2f(1.0, 0.0), part.x > part.y);
    let is_on_top = dot(surface.face_normal, occlusion_scene.floor.plane.xyz) > 0.99;
    let indices = vec3u(floor_probe(node), floor_probe(beside), floor_probe(node + 1.0));
    return NearProbes(indices, half_cell_weights(part) * f32(is_on_top));
}

fn probe_texel(probe: u32, texel: u32) -> vec4u {
    return table_texel(occlusion_probes, PROBE_TEXELS * probe + texel);
}

fn probe_view(probe: u32) -> ProbeView {
    return ProbeView(probe_texel(probe, 1u), probe_texel(probe, 2u));
}

fn byte_losses(words: vec3u) -> mat3x4f {
    return mat3x4f(unpack4x8unorm(~words.x), unpack4x8unorm(~words.y), unpack4x8unorm(~words.z));
}

// 1 − (1 − loss)², for a share that is stored as its square root.
fn loss_of_square(word: u32) -> vec4f {
    let loss = unpack4x8unorm(~word);
    return loss * (2.0 - loss);
}

fn surroundings_at(surface: Surface) -> Surroundings {
    let placement = load_placement(surface.object);
    var near = near_on_triangle(surface, placement);
    if HAS_FLOOR && placement.kind == ON_FLOOR {
        near = near_on_floor(surface);
    }
    let a = probe_texel(near.indices.x, 0u);
    let b = probe_texel(near.indices.y, 0u);
    let c = probe_texel(near.indices.z, 0u);
    let losses = mat3x4f(loss_of_square(a.z), loss_of_square(b.z), loss_of_square(c.z));
    let weights = near.weights;
    let lost = saturate(losses * weights);
    return Surroundings(
        1.0 - lost.a,
        lost.rgb,
        mat3x3f(unpack_light(a.w), unpack_light(b.w), unpack_light(c.w)) * weights * occlusion_scene.unit,
        mat2x4f(byte_losses(vec3u(a.x, b.x, c.x)) * weights, byte_losses(vec3u(a.y, b.y, c.y)) * weights),
        weights,
        probe_view(near.indices.x),
        probe_view(near.indices.y),
        probe_view(near.indices.z),
    );
}

// The share that arrives of the environment's source `index`.
fn probed_visibility(surroundings: Surroundings, index: u32) -> f32 {
    let four = select(surroundings.hidden_sources[0], surroundings.hidden_sources[1], index >= 4u);
    return saturate(1.0 - dot(four, vec4f(vec4u(index % 4u) == vec4u(0u, 1u, 2u, 3u))));
}

fn blocked_diffuse(surroundings: Surroundings, in_the_open: vec3f) -> vec3f {
    return in_the_open * (1.0 - surroundings.lost) + surroundings.bounced;
}

// The radiance of what a probe sees in a direction, times its cover, and that cover.
fn probe_sees(view: ProbeView, direction: vec3f, contrast: f32) -> vec4f {
    let terms = zernike(direction * probe_frame(view.cover.y));
    let ends = unpack4x8snorm(view.cover.y).zw;
    let detail = dot(unpack4x8snorm(view.cover.z), terms.low) + dot(unpack4x8snorm(view.cover.w), terms.high);
    let cover = ends.x + TERM_RANGE * (detail + ends.y * terms.last);
    let words = view.departure;
    let low = mat3x4f(unpack4x8snorm(words.x), unpack4x8snorm(words.y), unpack4x8snorm(words.z));
    let departure = terms.low * low + unpack4x8snorm(words.w).rgb * terms.high.x;
    let tint = max(1.0 + departure * (DEPARTURE_RANGE * ends.x / max(cover, 0.5)), vec3f(0.0));
    return vec4f(unpack_light(view.cover.x) * tint, 1.0) * saturate((cover - 0.5) * contrast + 0.5);
}

fn blocked_reflection(surroundings: Surroundings, direction: vec3f, roughness: f32, in_the_open: vec3f) -> vec3f {
    // The expansion is blurrier than a smooth surface's lobe, and the roughest lobe is about the cosine.
    let contrast = mix(1.6, 1.0, saturate(2.0 * roughness));
    let seen = mat3x4f(
        probe_sees(surroundings.first, direction, contrast),
        probe_sees(surroundings.second, direction, contrast),
        probe_sees(surroundings.third, direction, contrast),
    ) * surroundings.weights;
    let narrow = in_the_open * saturate(1.0 - seen.a) + seen.rgb * occlusion_scene.unit;
    return mix(narrow, blocked_diffuse(surroundings, in_the_open), roughness * roughness);
}
