// Samples as the hardware raster leaves them.

@group(0) var visible_samples: texture_2d<u32>;

fn visible_at(texel: vec2i) -> vec2u {
    return textureLoad(visible_samples, texel, 0).xy;
}
