// Sum one tile's pictures from all over the aperture, and develop their mean (see aperture.py).

#include "rendering/raster/passes/pixels.wgsl"

@group(0) var<storage, read_write> aperture_sums: array<vec4f>;
@group(3) var<uniform> picture_count: vec4u;  // in this batch; or, to develop, in all

@compute @workgroup_size(8, 8)
fn accumulate(@builtin(global_invocation_id) thread: vec3u) {
    if any(thread.xy >= batch.tile_size) {
        return;
    }
    let first = output_index(0u, thread.xy) * CHANNELS;
    for (var view = 0u; view < picture_count.x; view++) {
        let slot = view_slot(view);
        let light = gathered(slot, thread.xy, 0u);
        aperture_sums[first] += light + sky_behind(central_direction(slot, thread.xy)) * (1.0 - light.a);
        for (var channel = 1u; channel < CHANNELS; channel++) {
            aperture_sums[first + channel] += gathered(slot, thread.xy, channel);
        }
    }
}

@compute @workgroup_size(8, 8)
fn develop_mean(@builtin(global_invocation_id) thread: vec3u) {
    let place = min(thread.xy, batch.tile_size - 1u);
    var means: array<vec4f, CHANNELS>;
    for (var channel = 0u; channel < CHANNELS; channel++) {
        means[channel] = aperture_sums[output_index(0u, place) * CHANNELS + channel] / f32(picture_count.x);
    }
    write_picture(0u, place, means[0]);
    for (var channel = 1u; channel < CHANNELS; channel++) {
        write_light_part(0u, place, channel, means[channel]);
    }
}
