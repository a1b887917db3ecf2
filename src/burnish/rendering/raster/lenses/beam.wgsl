// What differs between a pinhole's views and a distorted lens's. pinhole.wgsl or distorted.wgsl fills the slots.

#include "rendering/views.wgsl"

// `pixel` counts shaded pixels from the tile's corner.
#slot fn camera_beam(slot: u32, pixel: vec2f) -> Beam
// The camera's depth of the point `t` along that beam.
#slot fn camera_depth(slot: u32, beam: Beam, t: f32) -> f32
#slot fn clip_position(slot: u32, world: vec3f) -> vec4f

// A ray with the rays of the next pixels in x and in y, as their differences from it (Igehy 1999).
struct Beam {
    origin: vec3f,
    direction: vec3f,
    origin_steps: mat2x3f,
    direction_steps: mat2x3f,
    forward: vec3f,  // depth is measured along this; the direction has unit depth
}

fn camera_forward(slot: u32) -> vec3f {
    return -transpose(batch_views[slot].camera_from_world)[2];
}
