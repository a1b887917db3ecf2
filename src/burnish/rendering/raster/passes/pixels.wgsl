// A pixel's light: the sum of its items, and the passes that it goes to.

#include "rendering/raster/lenses/beam.wgsl"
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

fn central_direction(slot: u32, place: vec2u) -> vec3f {
    return camera_beam(slot, (vec2f(place) + 0.5) * f32(SUPERSAMPLE)).direction;
}

fn write_picture(slot: u32, place: vec2u, sum: vec4f) {
    let light = vec4f(sum.rgb, select(sum.a, 1.0, sum.a > 0.99999));  // fifths do not sum exactly
    let developed = develop(light, central_direction(slot, place), batch_views[slot].corner + vec2f(place) + 0.5, batch_views[slot].picture_size);
    write_word(PLACE_RGBA, output_index(slot, place), developed.rgba);
    write_vector(PLACE_RADIANCE, output_index(slot, place), developed.radiance, 4u);
}

// Channels count from 1.
fn write_light_part(slot: u32, place: vec2u, channel: u32, light: vec4f) {
    let places = array(PLACE_DIRECT_DIFFUSE, PLACE_DIRECT_SPECULAR, PLACE_INDIRECT_DIFFUSE, PLACE_INDIRECT_SPECULAR, PLACE_EMISSION);
    write_vector(places[channel - 1u], output_index(slot, place), light, 3u);
}
