// The slots of shading/surroundings.wgsl, for a scene in which nothing blocks light.

#include "shading/surface.wgsl"

struct Surroundings {
    open: f32,
}

fn surroundings_at(surface: Surface) -> Surroundings {
    return Surroundings(1.0);
}

fn lamp_visibility(surroundings: Surroundings, index: u32) -> vec3f {
    return vec3f(1.0);
}

fn area_visibility(surroundings: Surroundings, index: u32) -> vec3f {
    return vec3f(1.0);
}

fn source_visibility(surroundings: Surroundings, index: u32) -> vec3f {
    return vec3f(1.0);
}

fn blocked_diffuse(surroundings: Surroundings, in_the_open: vec3f) -> vec3f {
    return in_the_open;
}

fn blocked_reflection(surroundings: Surroundings, direction: vec3f, roughness: f32, in_the_open: vec3f) -> vec3f {
    return in_the_open;
}

fn glass_color(surroundings: Surroundings) -> f32 {
    return 0.0;
}
