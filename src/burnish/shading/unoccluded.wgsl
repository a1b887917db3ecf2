// What `shade` asks about the environment round a surface, answered for a surface in the open.

#include "shading/surface.wgsl"

struct Blocking {
    open: f32,  // the share of the hemisphere that the scene's geometry leaves open
}

fn blocking_at(surface: Surface) -> Blocking {
    return Blocking(1.0);
}

// What a white matte surface shows, given what it would show of the environment (less its sources) in the open.
fn blocked_diffuse(blocking: Blocking, in_the_open: vec3f) -> vec3f {
    return in_the_open;
}

// The same for the radiance in a lobe round `direction`.
fn blocked_reflection(blocking: Blocking, direction: vec3f, roughness: f32, in_the_open: vec3f) -> vec3f {
    return in_the_open;
}
