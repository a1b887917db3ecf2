// What the passes that write the visibility buffer share. They keep the nearest opaque surface, or the next blended one.

#include "rendering/raster/visibility/sample.wgsl"

// read_buffer.wgsl or read_texture.wgsl, by the rasteriser that drew the samples.
#slot fn visible_at(texel: vec2i) -> vec2u
// amodal/mark.wgsl or amodal/none.wgsl.
#slot fn mark_covered(slot: u32, texel: vec2i, instance: u32)

@group(0) var peeled_samples: texture_2d<u32>;

const NOTHING_PEELED = vec2u(0u, 0xffffffffu);

struct Visible {
    @location(0) sample: vec2u,
    @builtin(frag_depth) depth: f32,
}

fn peeled_at(texel: vec2i) -> vec2u {
    return textureLoad(peeled_samples, texel, 0).xy;
}

fn is_hidden(texel: vec2i, key: u32) -> bool {
    return is_hidden_by(visible_at(texel).y, key);
}
