// The opacity at a candidate hit, as the material evaluator gives it at the map's finest level (see cutouts.py).

#include "rendering/gpu_scene/scene.wgsl"

@group(1) var cutout_records: texture_2d<u32>;
@group(1) var cutout_tiles: texture_2d<u32>;

// 0 or 1 for a masked material, and 1 for an opaque one. `uv` holds the weights of corners 1 and 2.
fn opacity_of_hit(instance: u32, triangle: u32, uv: vec2f) -> f32 {
    let cutout = load_cutout(instance);
    let vertices = scene_triangle(triangle_id(instance, triangle)).vertices;
    let has_extras = (cutout.flags & CUTOUT_EXTRAS) != 0u;
    let a = scene_vertex(vertices.x, has_extras);
    let b = scene_vertex(vertices.y, has_extras);
    let c = scene_vertex(vertices.z, has_extras);
    let weights = vec3f(1.0 - uv.x - uv.y, uv);
    let place = select(mat3x2f(a.uv0, b.uv0, c.uv0) * weights, mat3x2f(a.uv1, b.uv1, c.uv1) * weights, (cutout.flags & CUTOUT_UV1) != 0u);
    let vertex_alpha = a.color.a + dot(uv, vec2f(b.color.a, c.color.a) - a.color.a);
    let opacity = saturate(cutout.opacity * vertex_alpha * cutout_alpha(cutout, vec3f(place, 1.0)));
    return select(f32(opacity >= cutout.cutoff), opacity, cutout.cutoff < 0.0);
}

fn cutout_alpha(cutout: Cutout, place: vec3f) -> f32 {
    let given = vec2f(dot(cutout.u_row, place), dot(cutout.v_row, place));
    let flags = vec2u(cutout.flags, cutout.flags >> 1u);
    var wrapped = select(fract(given), 1.0 - abs(2.0 * fract(0.5 * given) - 1.0), (flags & vec2u(CUTOUT_MIRRORS)) != vec2u(0u));
    wrapped = saturate(select(wrapped, given, (flags & vec2u(CUTOUT_CLAMPS)) != vec2u(0u)));

    let at = wrapped * vec2f(cutout.size) + 0.5; // in the bordered image, with centres on whole numbers
    let share = select(fract(at), step(vec2f(0.5), fract(at)), (cutout.flags & CUTOUT_NEAREST) != 0u);
    let tile = vec2u(at) / 3u;
    let within = vec2u(at) - 3u * tile;
    let words = table_texel(cutout_tiles, cutout.first_tile + tile.y * (cutout.size.x / 3u + 1u) + tile.x);
    let rows = select(select(words.zw, words.yz, within.y == 1u), words.xy, within.y == 0u) >> vec2u(8u * within.x);
    let left = vec2f(rows & vec2u(255u));
    let across = left + share.x * (vec2f((rows >> vec2u(8u)) & vec2u(255u)) - left);
    let byte = across.x + share.y * (across.y - across.x);
    return select(byte / 255.0, 1.0, cutout.size.x == 0u || byte == 255.0); // a GPU's division may fall short of 1
}
