// The work list. An item is one surface in one pixel, to be shaded once for all the samples that it covers.

#include "rendering/views.wgsl"

const SAMPLE_COUNT = 5u;  // the centre, then its neighbours along the lattice's two axes
const EVERY_SAMPLE = 31u;
const COUNT_BITS = 3u;    // `pixel_work` holds a pixel's first item, then how many it has

struct Work {
    pixel: vec2u,
    slot: u32,
    samples: u32,  // a bit for each
    id: u32,
}

fn packed_work(work: Work) -> vec2u {
    return vec2u(work.pixel.x | work.pixel.y << 11u | work.slot << 22u | work.samples << 27u, work.id);
}

fn unpacked_work(words: vec2u) -> Work {
    return Work(vec2u(words.x, words.x >> 11u) & vec2u(2047u), view_slot(words.x >> 22u & 31u), words.x >> 27u, words.y);
}

// Where the first of `samples` lies, from the pixel's centre.
fn first_sample_offset(samples: u32) -> vec2f {
    let along = select(vec2f(-1.0, 2.0), vec2f(2.0, 1.0), (samples & 6u) != 0u) / 5.0;
    let first = samples & (0u - samples);
    return select(along * select(-1.0, 1.0, (first & 10u) != 0u), vec2f(0.0), first == 1u);
}

// 1 for each of the four outer samples that is in `samples`.
fn ring_of(samples: u32) -> vec4f {
    return vec4f(vec4u(samples) >> vec4u(1u, 2u, 3u, 4u) & vec4u(1u));
}

@group(0) var<uniform> batch: Batch;

fn pixel_index(slot: u32, pixel: vec2u) -> u32 {
    return (slot * batch.shaded_size.y + pixel.y) * batch.shaded_size.x + pixel.x;
}

fn is_in_rect(slot: u32, pixel: vec2u) -> bool {
    return all(pixel - batch_views[slot].rect_start < batch_views[slot].rect_size);
}

fn output_pixels() -> u32 {
    return batch.output_pixels;
}

fn output_index(slot: u32, pixel: vec2u) -> u32 {
    return (slot * batch.tile_size.y + pixel.y) * batch.tile_size.x + pixel.x;
}
