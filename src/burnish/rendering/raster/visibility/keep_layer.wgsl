// The slots of compute.wgsl that keep the next layer of blended surfaces, whose opacity is even over each triangle.

#include "rendering/raster/visibility/sample.wgsl"

// shading/opacity.wgsl.
#slot fn opacity_at(surface: Surface) -> f32

@group(0) var<storage> opaque_samples: array<vec2u>;
@group(0) var<storage> peeled_layer: array<vec2u>;
@group(3) var<uniform> is_first_layer: vec4u;

fn is_there(triangle: SceneTriangle) -> bool {
    var surface: Surface;
    surface.color = vec4f(1.0);
    surface.material = triangle.object.material;
    return opacity_at(surface) >= FAINTEST;
}

fn sample_key(texel: u32, id: u32, object: u32, depth: f32) -> u32 {
    let key = bitcast<u32>(depth);
    let is_next = is_first_layer.x != 0u || is_behind(vec2u(id, key), unpacked_sample(peeled_layer[texel]));
    return select(0u, key, is_next && !is_hidden_by(opaque_samples[texel].y, key));
}
