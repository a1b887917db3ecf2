// What the blended layers in front have left at each pixel. Layers are added from front to back.

#include "rendering/raster/passes/work.wgsl"

// Set by kernels.py: the vectors that an item's light takes, and whether the scene has blended surfaces.
#slot const CHANNELS
#slot const IS_LAYERED

struct BlendAccumulator {
    light: array<vec4f, CHANNELS>,
    ring: vec4f,  // how much of each sample is hidden
    center: f32,
}

@group(0) var<storage, read_write> accumulators: array<BlendAccumulator>;

const SEEN_THROUGH = 0.002;  // half a step of 8 bits

// The share of a pixel that a surface on `samples` can still be seen in.
fn visible_share(pixel: u32, samples: u32) -> f32 {
    if !IS_LAYERED {
        return f32(countOneBits(samples)) / f32(SAMPLE_COUNT);
    }
    let center = f32(samples & 1u) * (1.0 - accumulators[pixel].center);
    return (center + dot(ring_of(samples), 1.0 - accumulators[pixel].ring)) / f32(SAMPLE_COUNT);
}
