// Set a pixel's bit in the mask of the instance that an object belongs to (see masks.py).

#include "rendering/views.wgsl"

@group(0) var<storage> amodal_regions: array<AmodalRegion>;  // for each object in turn, one for each view
@group(0) var<storage, read_write> amodal_bits: array<atomic<u32>>;
@group(0) var<uniform> amodal_views: vec4u;

fn mark_covered(slot: u32, texel: vec2i, instance: u32) {
    let sample = pixel_of_sample(slot, texel);
    if sample.is_centre {
        let region = amodal_regions[instance * amodal_views.x + slot];
        let place = sample.pixel - (vec2u(region.corner, region.corner >> 16u) & vec2u(0xffffu));
        if all(place < vec2u(region.width, region.height)) {
            atomicOr(&amodal_bits[region.first_word + place.y * ((region.width + 31u) / 32u) + place.x / 32u], 1u << (place.x % 32u));
        }
    }
}
