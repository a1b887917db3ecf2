// Samples as the compute raster leaves them.

#include "rendering/raster/visibility/sample.wgsl"

@group(0) var<storage> packed_samples: array<vec2u>;
@group(0) var<uniform> target_layout: TargetLayout;

fn visible_at(texel: vec2i) -> vec2u {
    return unpacked_sample(packed_samples[u32(texel.y) * target_layout.width + u32(texel.x)]);
}
