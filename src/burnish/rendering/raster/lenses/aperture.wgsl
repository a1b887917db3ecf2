// Sum one tile's pictures from all over the aperture, and develop their mean (see aperture.py).

#include "rendering/raster/passes/pixels.wgsl"

// For each pixel: its channels of light, and then the sum of its ghosts' squared radii and their number.
@group(0) var<storage, read_write> aperture_sums: array<vec4f>;
@group(0) var<uniform> aperture: Aperture;

const MOST_TAPS = 16.0;  // on each side of a pixel
const NO_GHOST = 1e9;

fn first_sum(place: vec2u) -> u32 {
    return output_index(0u, place) * (CHANNELS + 1u);
}

fn radius_at(slot: u32, place: vec2i) -> f32 {
    let pixel = output_index(slot, vec2u(clamp(place, vec2i(0), vec2i(batch.tile_size) - 1)));
    let depth = bitcast<f32>(output_words[min(PLACE_DEPTH, PLACE_DISTANCE) * output_pixels() + pixel]);
    return select(NO_GHOST, min(aperture.blur * abs(1.0 / depth - 1.0 / aperture.focus), 1e3), depth > 0.0);
}

@compute @workgroup_size(8, 8)
fn accumulate(@builtin(global_invocation_id) thread: vec3u) {
    let first = first_sum(thread.xy);
    let place = vec2i(thread.xy);
    let views = select(0u, output_pixels() / (batch.tile_size.x * batch.tile_size.y), all(thread.xy < batch.tile_size));
    for (var view = 0u; view < views; view++) {
        let slot = view_slot(view);
        let light = gathered(slot, thread.xy, 0u);
        aperture_sums[first] += light + sky_behind(central_direction(slot, thread.xy)) * (1.0 - light.a);
        for (var channel = 1u; channel < CHANNELS; channel++) {
            aperture_sums[first + channel] += gathered(slot, thread.xy, channel);
        }
        // A pixel beside something sharp may hold part of its edge, which must not be smeared.
        let across = min(radius_at(slot, place - vec2i(1, 0)), radius_at(slot, place + vec2i(1, 0)));
        let down = min(radius_at(slot, place - vec2i(0, 1)), radius_at(slot, place + vec2i(0, 1)));
        let radius = min(radius_at(slot, place), min(across, down));
        aperture_sums[first + CHANNELS] += select(vec4f(radius * radius, 1.0, 0.0, 0.0), vec4f(0.0), radius == NO_GHOST);
    }
}

// Where no surface was ever seen, it is that of the sky.
fn blur_radius(place: vec2u) -> f32 {
    let ghosts = aperture_sums[first_sum(place) + CHANNELS];
    return select(sqrt(ghosts.x / ghosts.y), min(aperture.blur / aperture.focus, 1e3), ghosts.y == 0.0);
}

// Two pixels mix only if each is within the other's radius, so what is sharp neither gives nor takes.
fn blurred_mean(place: vec2u, channel: u32) -> vec4f {
    let radius = blur_radius(place);
    let stride = max(ceil(radius / MOST_TAPS), 1.0);
    let taps = i32(radius / stride + 0.5);
    var sum = aperture_sums[first_sum(place) + channel];
    var total = 1.0;
    for (var y = -taps; y <= taps; y++) {
        for (var x = -taps; x <= taps; x++) {
            let other = vec2u(vec2i(place) + vec2i(x, y) * i32(stride));
            if all(other < batch.tile_size) && (x != 0 || y != 0) {
                let weight = saturate(min(radius, blur_radius(other)) / stride + 0.5 - length(vec2f(vec2i(x, y))));
                sum += weight * aperture_sums[first_sum(other) + channel];
                total += weight;
            }
        }
    }
    return sum / (total * aperture.pictures);
}

@compute @workgroup_size(8, 8)
fn develop_mean(@builtin(global_invocation_id) thread: vec3u) {
    let place = min(thread.xy, batch.tile_size - 1u);
    write_picture(0u, place, blurred_mean(place, 0u));
    if CHANNELS > 1u {
        for (var channel = 1u; channel < CHANNELS; channel++) {
            write_light_part(0u, place, channel, blurred_mean(place, channel));
        }
    }
}
