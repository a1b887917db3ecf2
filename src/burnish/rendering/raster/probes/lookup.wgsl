// The probe slots of rendering/raster/surroundings.wgsl, answered from the three nodes round a surface.

#include "shading/surface.wgsl"
#include "rendering/raster/probes/nodes.wgsl"
#include "rendering/raster/probes/probe.wgsl"

// Whether a node's last texel matters: the scene has several instances, glass or area lights.
#slot const HAS_CONTACTS

@group(1) var probe_table: texture_2d<u32>;

// One node's expansion of what it sees: its texels 1 and 2.
struct ProbeView {
    cover: vec4u,
    departure: vec4u,
}

// Everything is kept as a loss, so that zero is exactly the open sky.
struct Probed {
    open: f32,
    tint: vec3f,
    lost: vec3f,
    bounced: vec3f,
    hidden_sources: mat2x4f,
    hidden_areas: vec4f,
    weights: vec3f,
    shut_in: f32,  // 1 where all three nodes lie beyond walls
    first: ProbeView,
    second: ProbeView,
    third: ProbeView,
}

fn probe_texel(node: u32, texel: u32) -> vec4u {
    return table_texel(probe_table, PROBE_TEXELS * node + texel);
}

fn probe_view(node: u32) -> ProbeView {
    return ProbeView(probe_texel(node, 1u), probe_texel(node, 2u));
}

fn byte_losses(words: vec3u) -> mat3x4f {
    return mat3x4f(unpack4x8unorm(~words.x), unpack4x8unorm(~words.y), unpack4x8unorm(~words.z));
}

// 1 − (1 − loss)², for a share that is stored as its square root.
fn loss_of_square(word: u32) -> vec4f {
    let loss = unpack4x8unorm(~word);
    return loss * (2.0 - loss);
}

// A node that lies inside another object counts for little, and one that lies beyond a wall for nothing.
fn standing_of(last: vec4u, position: vec3f) -> f32 {
    return select(max(unpack4x8unorm(last.x).a, 0.1), 0.0, is_beyond_wall(last.zw, position));
}

fn probed_at(surface: Surface) -> Probed {
    let placement = load_placement(surface.instance);
    var near = near_in_layout(placement, surface.triangle, surface.weights);
    near.indices = node_numbers(placement, near.indices, surface.is_front);
    if is_on_tiles(surface.instance, surface.face_normal) {
        near = near_in_tiles(place_on_floor(surface.position));
    }
    var probed: Probed;
    probed.weights = near.weights;
    probed.tint = vec3f(1.0);
    if HAS_CONTACTS {
        let lasts = array(probe_texel(near.indices.x, 3u), probe_texel(near.indices.y, 3u), probe_texel(near.indices.z, 3u));
        let standings = vec3f(standing_of(lasts[0], surface.position), standing_of(lasts[1], surface.position), standing_of(lasts[2], surface.position));
        let weights = (near.weights + 1e-4) * standings;
        let has_probes = max3(near.weights) > 0.0;
        probed.shut_in = f32(has_probes && max3(standings) == 0.0);
        probed.weights = weights * (f32(has_probes) / max(weights.x + weights.y + weights.z, 1e-20));
        probed.tint -= (byte_losses(vec3u(lasts[0].x, lasts[1].x, lasts[2].x)) * probed.weights).rgb;
        probed.hidden_areas = byte_losses(vec3u(lasts[0].y, lasts[1].y, lasts[2].y)) * probed.weights + probed.shut_in;
    }
    let weights = probed.weights;
    let a = probe_texel(near.indices.x, 0u);
    let b = probe_texel(near.indices.y, 0u);
    let c = probe_texel(near.indices.z, 0u);
    let lost = saturate(mat3x4f(loss_of_square(a.z), loss_of_square(b.z), loss_of_square(c.z)) * weights + probed.shut_in);
    probed.open = 1.0 - lost.a;
    probed.lost = lost.rgb;
    probed.bounced = mat3x3f(unpack_light(a.w), unpack_light(b.w), unpack_light(c.w)) * weights;
    probed.hidden_sources[0] = byte_losses(vec3u(a.x, b.x, c.x)) * weights + probed.shut_in;
    probed.hidden_sources[1] = byte_losses(vec3u(a.y, b.y, c.y)) * weights + probed.shut_in;
    probed.first = probe_view(near.indices.x);
    probed.second = probe_view(near.indices.y);
    probed.third = probe_view(near.indices.z);
    return probed;
}

// Weights sum to 1 only within rounding, which would let a trace of a bright light into a sealed room.
fn what_is_left(lost: vec4f) -> vec4f {
    return saturate(1.0 - lost * 1.00001);
}

fn one_of(four: vec4f, index: u32) -> f32 {
    return dot(four, vec4f(vec4u(index % 4u) == vec4u(0u, 1u, 2u, 3u)));
}

fn probed_source(probed: Probed, index: u32) -> f32 {
    return one_of(what_is_left(select(probed.hidden_sources[0], probed.hidden_sources[1], index >= 4u)), index);
}

fn probed_area(probed: Probed, index: u32) -> f32 {
    return one_of(what_is_left(probed.hidden_areas), index);
}

fn probed_diffuse(probed: Probed, in_the_open: vec3f) -> vec3f {
    return in_the_open * what_is_left(vec4f(probed.lost, 0.0)).rgb + probed.bounced;
}

// The radiance of what a node sees in a direction, times its cover, and that cover.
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

fn probed_reflection(probed: Probed, direction: vec3f, roughness: f32, in_the_open: vec3f) -> vec3f {
    // The expansion is blurrier than a smooth surface's lobe, and the roughest lobe is about the cosine.
    let contrast = mix(1.6, 1.0, saturate(2.0 * roughness));
    let seen = mat3x4f(
        probe_sees(probed.first, direction, contrast),
        probe_sees(probed.second, direction, contrast),
        probe_sees(probed.third, direction, contrast),
    ) * probed.weights;
    let narrow = in_the_open * what_is_left(seen + probed.shut_in).a + seen.rgb;
    return mix(narrow, probed_diffuse(probed, in_the_open), roughness * roughness);
}
