// Views that a matrix describes: perspective and orthographic.

#include "rendering/raster/lenses/beam.wgsl"

fn camera_beam(slot: u32, pixel: vec2f) -> Beam {
    let ray = ray_through(slot, pixel);
    let origins = batch_views[slot].ray_origin;
    let directions = batch_views[slot].ray_direction;
    return Beam(ray.origin, ray.direction, mat2x3f(origins[0], origins[1]), mat2x3f(directions[0], directions[1]), camera_forward(slot));
}

fn camera_depth(slot: u32, beam: Beam, t: f32) -> f32 {
    return t;
}

fn clip_position(slot: u32, world: vec3f) -> vec4f {
    return batch_views[slot].clip_from_world * vec4f(world, 1.0);
}
