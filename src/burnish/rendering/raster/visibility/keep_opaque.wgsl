// The slots of compute.wgsl that keep the nearest opaque surface.

#include "rendering/raster/visibility/sample.wgsl"

fn is_there(triangle: SceneTriangle) -> bool {
    return true;
}

fn sample_key(texel: u32, id: u32, object: u32, depth: f32) -> u32 {
    return opaque_key(depth, object);
}
