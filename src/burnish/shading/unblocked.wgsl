// What `shade` asks of the scene round a surface, answered for a scene in which nothing blocks light.
// With shadows on, rendering/blocking gives the same functions.

#include "shading/surface.wgsl"

struct Blocking {
    open: f32,  // the share of the hemisphere that the scene's geometry leaves open
}

fn blocking_at(surface: Surface) -> Blocking {
    return Blocking(1.0);
}

// The share that arrives of lamp `index` (in `Lighting.lamps`), which lies in the direction `toward`.
fn lamp_visibility(surface: Surface, index: u32, toward: vec3f) -> f32 {
    return 1.0;
}

// The same for a bright source that was lifted out of the environment.
fn source_visibility(blocking: Blocking, surface: Surface, index: u32) -> f32 {
    return 1.0;
}

// What a white matte surface shows, given what it would show of the environment (less its sources) in the open.
fn blocked_diffuse(blocking: Blocking, normal: vec3f, in_the_open: vec3f) -> vec3f {
    return in_the_open;
}

// The same for the radiance in a lobe round `direction`.
fn blocked_reflection(blocking: Blocking, direction: vec3f, roughness: f32, in_the_open: vec3f) -> vec3f {
    return in_the_open;
}
