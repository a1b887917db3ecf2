// Samples as the compute raster leaves them.

@group(0) var<storage> packed_samples: array<vec2u>;
@group(0) var<uniform> target_layout: TargetLayout;

fn visible_at(texel: vec2i) -> vec2u {
    let packed = packed_samples[u32(texel.y) * target_layout.width + u32(texel.x)];
    return vec2u(select(~packed.x, 0u, packed.x == 0u), packed.y);
}
