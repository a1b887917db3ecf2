// What `shade` asks about the environment round a surface, answered for a surface in the open.

#include "shading/surface.wgsl"

struct Surroundings {
    open: f32,  // the share of the hemisphere that the scene's geometry leaves open
}

fn surroundings_at(surface: Surface) -> Surroundings {
    return Surroundings(1.0);
}

// What a white matte surface shows, given what it would show of the environment (less its sources) in the open.
fn blocked_diffuse(surroundings: Surroundings, in_the_open: vec3f) -> vec3f {
    return in_the_open;
}

// The same for the radiance in a lobe round `direction`.
fn blocked_reflection(surroundings: Surroundings, direction: vec3f, roughness: f32, in_the_open: vec3f) -> vec3f {
    return in_the_open;
}
