// Read a colour map (maps.py) as a sampler would read its finest level.

#include "rendering/emitters/tree.wgsl"

fn wrapped(index: f32, size: u32, wrap: u32) -> u32 {
    let side = f32(size);
    let period = select(side, 2.0 * side, wrap == WRAP_MIRROR);
    let within = index - period * floor((index + 0.5) / period);
    let folded = select(min(within, 2.0 * side - 1.0 - within), index, wrap == WRAP_CLAMP);
    return u32(clamp(folded, 0.0, side - 1.0));
}

fn color_map_pixel(map: ColorMap, place: vec2f) -> vec3f {
    let index = wrapped(place.y, map.size.y, map.wrap_v) * map.size.x + wrapped(place.x, map.size.x, map.wrap_u);
    let word = index << u32(map.has_halves);
    let texel = emitter_texel(map.pixels + word / 4u);
    let pair = select(texel.xy, texel.zw, (word & 2u) != 0u);
    let encoded = unpack4x8unorm(select(pair.x, pair.y, (word & 1u) != 0u)).rgb;
    let linear = select(pow((encoded + 0.055) / 1.055, vec3f(2.4)), encoded / 12.92, encoded <= vec3f(0.04045));
    return select(linear, vec3f(unpack2x16float(pair.x), unpack2x16float(pair.y).x), map.has_halves);
}

fn read_color_map(map: ColorMap, uv: vec2f) -> vec3f {
    let place = vec2f(dot(map.row_u, vec3f(uv, 1.0)), dot(map.row_v, vec3f(uv, 1.0))) - 0.5;
    let corner = floor(place);
    let across = select(place - corner, step(vec2f(0.5), place - corner), map.is_nearest);
    let upper = mix(color_map_pixel(map, corner), color_map_pixel(map, corner + vec2f(1.0, 0.0)), across.x);
    let lower = mix(color_map_pixel(map, corner + vec2f(0.0, 1.0)), color_map_pixel(map, corner + 1.0), across.x);
    return mix(upper, lower, across.y);
}
