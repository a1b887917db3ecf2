// What any kernel must know about any instance (see queues.py).

#include "rendering/emitters/tree.wgsl"
#include "rendering/traced/path.wgsl"

struct Traits {
    queue: u32,
    is_solid: bool,
    pane_ior: f32,  // 0 unless it is a pane
    pane_tint: vec3f,
}

fn traits_of(instance: u32) -> Traits {
    let texel = emitter_texel(job.traits + instance);
    let tint = vec3f(unpack2x16unorm(texel.z), unpack2x16unorm(texel.w).x);
    return Traits(texel.x, texel.w >> 16u != 0u, bitcast<f32>(texel.y), tint);
}

fn is_pane(instance: u32) -> bool {
    return HAS_PANES && traits_of(instance).pane_ior > 0.0;
}
