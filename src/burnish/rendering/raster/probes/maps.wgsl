// Ray bundles: an orthographic depth map along each ray, fitted round the objects.
//
// A texel has four words. For each end of the ray, they hold the outermost face that looks back along it, and the
// outermost that looks onward. A word is a depth above the index of that face's probe, and 0 is nothing.

#include "wgsl/math.wgsl"
#include "wgsl/table.wgsl"
#include "wgsl/threads.wgsl"
#include "rendering/raster/probes/octahedral.wgsl"

@group(0) var<uniform> maps: Maps;
@group(0) var rays: texture_2d<u32>;

struct Bundle {
    frame: mat3x3f,  // across the map, down it, and along the ray
    texel: vec2f,    // in world units
    middle: vec2f,   // where the scene's centre falls, in texels
    first: u32,      // texel
}

fn bundle_of(map: u32, ray: vec4u) -> Bundle {
    let frame = basis_around(direction_from_octahedral(unpack2x16snorm(ray.x)));
    let reach = vec2f(dot(abs(frame[0]), maps.half_size), dot(abs(frame[1]), maps.half_size));
    let texel = clamp(reach, vec2f(0.02 * maps.radius), vec2f(maps.radius)) * (2.0 / (maps.size - 2.0));
    // Each map's grid is shifted, so that their jagged edges cancel.
    let shift = fract(f32(i32(map)) * vec2f(0.7548777, 0.5698403)) - 0.5;
    return Bundle(frame, texel, 0.5 * maps.size + shift, map * u32(i32(maps.size * maps.size)));
}

// Conversions go through i32 here and below, because processors have no vector instruction for u32.
fn texel_index(bundle: Bundle, x: f32, y: f32) -> u32 {
    return bundle.first + u32(i32(floor(y) * maps.size + floor(x)));
}

// x and y in texels, and z in world units. `offset` is from the scene's centre.
fn projected(bundle: Bundle, offset: vec3f) -> vec3f {
    let local = offset * bundle.frame;
    return vec3f(local.xy / bundle.texel + bundle.middle, local.z);
}

// Rounded down, so that no surface rises above itself.
fn depth_word(depth: f32, probe: u32) -> u32 {
    return u32(i32(max((depth - maps.least_depth) * maps.depth_steps, 1.0))) << maps.probe_bits | probe;
}

fn depth_in(word: u32) -> f32 {
    return f32(i32(word >> maps.probe_bits)) / maps.depth_steps + maps.least_depth;
}

fn probe_in(word: u32) -> u32 {
    return word & ((1u << maps.probe_bits) - 1u);
}
