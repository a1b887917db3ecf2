// The functions of lookup.wgsl, where there are no probes.

struct Probed {
    open: f32,
    tint: vec3f,
}

fn probed_at(surface: Surface) -> Probed {
    return Probed(1.0, vec3f(1.0));
}

fn probed_source(probed: Probed, index: u32) -> f32 {
    return 1.0;
}

fn probed_area(probed: Probed, index: u32) -> f32 {
    return 1.0;
}

fn probed_diffuse(probed: Probed, in_the_open: vec3f) -> vec3f {
    return in_the_open;
}

fn probed_reflection(probed: Probed, direction: vec3f, roughness: f32, in_the_open: vec3f) -> vec3f {
    return in_the_open;
}
