// Sum each pixel's items, put the background behind them, and write the anti-aliased passes.

#include "rendering/raster/passes/layers.wgsl"

@group(0) var<storage> pixel_work: array<u32>;
@group(0) var<storage> results: array<vec4f>;

fn shaded_pixel(slot: u32, place: vec2u, channel: u32) -> vec4f {
    var sum = vec4f(0.0);
    if is_in_rect(slot, place) {
        let pixel = pixel_index(slot, place);
        let work = pixel_work[pixel];
        let first = work >> COUNT_BITS;
        for (var item = first; item < first + (work & 7u); item++) {
            sum += results[item * CHANNELS + channel];
        }
        if IS_LAYERED {
            sum += accumulators[pixel].light[channel];
        }
    }
    return sum;
}

fn gathered(slot: u32, pixel: vec2u, channel: u32) -> vec4f {
    if SUPERSAMPLE == 1u {
        return shaded_pixel(slot, pixel, channel);
    }
    var sum = vec4f(0.0);
    for (var part = 0u; part < SUPERSAMPLE * SUPERSAMPLE; part++) {
        sum += shaded_pixel(slot, pixel * SUPERSAMPLE + vec2u(part % SUPERSAMPLE, part / SUPERSAMPLE), channel);
    }
    return sum / f32(SUPERSAMPLE * SUPERSAMPLE);
}

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) thread: vec3u) {
    let slot = view_slot(thread.z);
    let first = select(batch_views[slot].rect_start / SUPERSAMPLE, vec2u(0u), HAS_BACKGROUND);
    let place = min(first + thread.xy, batch.tile_size - 1u);
    let pixel = output_index(slot, place);
    var light = gathered(slot, place, 0u);
    light.a = select(light.a, 1.0, light.a > 0.99999);  // fifths do not sum exactly
    let direction = ray_through(slot, (vec2f(place) + 0.5) * f32(SUPERSAMPLE)).direction;
    let developed = develop(light, direction, batch_views[slot].corner + vec2f(place) + 0.5, batch_views[slot].picture_size);
    write_word(PLACE_RGBA, pixel, developed.rgba);
    write_vector(PLACE_RADIANCE, pixel, developed.radiance, 4u);
    if CHANNELS > 1u {
        write_vector(PLACE_DIRECT_DIFFUSE, pixel, gathered(slot, place, 1u), 3u);
        write_vector(PLACE_DIRECT_SPECULAR, pixel, gathered(slot, place, 2u), 3u);
        write_vector(PLACE_INDIRECT_DIFFUSE, pixel, gathered(slot, place, 3u), 3u);
        write_vector(PLACE_INDIRECT_SPECULAR, pixel, gathered(slot, place, 4u), 3u);
        write_vector(PLACE_EMISSION, pixel, gathered(slot, place, 5u), 3u);
    }
}
