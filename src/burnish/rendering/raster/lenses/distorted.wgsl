// Views through a lens that bends straight lines. It may see backward, so samples are ordered by distance, not depth.

#include "rendering/raster/lenses/beam.wgsl"

@group(0) var<uniform> batch_lenses: array<ViewLens, MOST_VIEWS>;

// From the lens itself, not from its near plane.
fn whole_ray(slot: u32, pixel: vec2f) -> LensRay {
    var lens = batch_lenses[slot].lens;
    lens.near = 0.0;
    return lens_ray(lens, pixel, batch_lenses[slot].lens_sample);
}

fn camera_beam(slot: u32, pixel: vec2f) -> Beam {
    let ray = whole_ray(slot, pixel);
    let across = whole_ray(slot, pixel + vec2f(1.0, 0.0)).direction - ray.direction;
    let down = whole_ray(slot, pixel + vec2f(0.0, 1.0)).direction - ray.direction;
    return Beam(ray.origin, ray.direction, mat2x3f(), mat2x3f(across, down), ray.direction);
}

fn camera_depth(slot: u32, beam: Beam, t: f32) -> f32 {
    return t * dot(beam.direction, camera_forward(slot));
}

// As a depth in the visibility buffer, where greater is nearer.
fn nearness(slot: u32, distance: f32) -> f32 {
    return min(batch_lenses[slot].nearest / distance, 1.0);
}

fn clip_of_pixel(slot: u32, pixel: vec2f) -> vec2f {
    return (batch_lenses[slot].clip_from_pixel * vec3f(pixel, 1.0)).xy;
}

const WELL_OUTSIDE = 0.5;  // radians past the picture; a piece of a line that ends there is clipped

// Only lines and points are rasterised, and depth of field leaves them sharp. The lens's model means nothing outside
// the picture, so a point there is drawn back toward it.
fn clip_position(slot: u32, world: vec3f) -> vec4f {
    let lens = batch_lenses[slot].lens;
    let seen = (world - lens.eye) * lens.axes;
    let sideways = max(length(seen.xy), 1e-30);
    let angle = lens_angle(sideways, seen.z);
    let held = lens_cos_sin(min(angle, lens.widest_angle));
    let pixel = lens_pixel(lens, vec3f(seen.xy * (held.y / sideways), held.x));
    let depth = select(seen.z, length(seen), lens.kind == LENS_FISHEYE);
    let is_seen = angle < lens.widest_angle + WELL_OUTSIDE && depth > lens.near && depth < lens.far;
    return vec4f(clip_of_pixel(slot, pixel), select(-1.0, nearness(slot, length(seen)), is_seen), 1.0);
}
