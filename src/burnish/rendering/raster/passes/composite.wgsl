// Put a shaded blended layer behind those that are already in the accumulator.

#include "rendering/raster/passes/layers.wgsl"

@group(0) var<storage> items: array<vec2u>;
@group(0) var<storage> pixel_work: array<u32>;
@group(0) var<storage> results: array<vec4f>;

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) thread: vec3u) {
    let slot = view_slot(thread.z);
    let place = batch_views[slot].rect_start + thread.xy;
    if !is_in_rect(slot, place) {
        return;
    }
    let pixel = pixel_index(slot, place);
    let first = pixel_work[pixel] >> COUNT_BITS;
    for (var item = first; item < first + (pixel_work[pixel] & 7u); item++) {
        let samples = unpacked_work(items[item]).samples;
        // Never quite 0, so that a hidden share of 0 means that no layer lies in front.
        let opacity = clamp(results[item * CHANNELS].a / max(visible_share(pixel, samples), 1e-20), 1e-7, 1.0);
        for (var channel = 0u; channel < CHANNELS; channel++) {
            accumulators[pixel].light[channel] += results[item * CHANNELS + channel];
        }
        accumulators[pixel].ring += (1.0 - accumulators[pixel].ring) * ring_of(samples) * opacity;
        accumulators[pixel].center += (1.0 - accumulators[pixel].center) * f32(samples & 1u) * opacity;
    }
}
