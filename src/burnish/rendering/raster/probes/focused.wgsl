// The light that caustics.wgsl brought to a probe.

#include "rendering/raster/probes/surfel.wgsl"

@group(0) var<storage> caustics: array<u32>;

fn focused_light(probe: u32) -> vec3f {
    let first = select(0u, 3u * probe, bake.caustic_step > 0.0);
    return vec3f(vec3u(caustics[first], caustics[first + 1u], caustics[first + 2u])) * bake.caustic_step;
}
