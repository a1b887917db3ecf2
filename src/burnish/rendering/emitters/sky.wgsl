// Draw places of a panorama in proportion to their light (sky.py).

#include "rendering/emitters/tree.wgsl"

struct SkyPlace {
    uv: vec2f,
    density: f32,  // over the unit square
}

// The four cells into which `cell` of the level with 2^level rows divides: upper left, upper right, then the lower.
fn sky_quad(first: u32, level: u32, cell: vec2u) -> vec4f {
    let levels_before = (0xaaaaaaaau & ((1u << 2u * level) - 1u)) + 1u;  // 1 + 2 + 8 + 32 + …
    return bitcast<vec4f>(emitter_texel(first + levels_before + (cell.y << level + 1u) + cell.x));
}

// Which of two weights `u` falls in, and where in it.
fn split(weights: vec2f, u: f32) -> vec2f {
    let place = u * (weights.x + weights.y);
    let is_second = place >= weights.x && weights.y > 0.0;
    let within = select(place, place - weights.x, is_second) / select(weights.x, weights.y, is_second);
    return vec2f(f32(is_second), min(within, BELOW_ONE));
}

fn sample_sky_place(first: u32, depth: u32, u: vec2f) -> SkyPlace {
    let halves = split(bitcast<vec2f>(emitter_texel(first).xy), u.x);
    var cell = vec2u(u32(halves.x), 0u);
    var within = vec2f(halves.y, u.y);
    var share = 0.0;
    for (var level = 0u; level < depth; level++) {
        let quad = sky_quad(first, level, cell);
        let across = split(quad.xy + quad.zw, within.x);
        let column = select(quad.xz, quad.yw, across.x > 0.0);
        let down = split(column, within.y);
        share = select(column.x, column.y, down.x > 0.0);
        cell = 2u * cell + vec2u(vec2f(across.x, down.x));
        within = vec2f(across.y, down.y);
    }
    let size = vec2f(2.0, 1.0) * f32(1u << depth);
    return SkyPlace((vec2f(cell) + within) / size, share * size.x * size.y);
}

fn sky_place_density(first: u32, depth: u32, uv: vec2f) -> f32 {
    let size = vec2f(2.0, 1.0) * f32(1u << depth);
    let cell = vec2u(min(uv * size, size - 1.0));
    let quad = sky_quad(first, depth - 1u, cell / 2u);
    let column = select(quad.xz, quad.yw, (cell.x & 1u) != 0u);
    return select(column.x, column.y, (cell.y & 1u) != 0u) * size.x * size.y;
}
