// Sum each pixel's items, put the background behind them, and write the anti-aliased passes.

#include "rendering/raster/passes/pixels.wgsl"

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) thread: vec3u) {
    let slot = view_slot(thread.z);
    let first = select(batch_views[slot].rect_start / SUPERSAMPLE, vec2u(0u), HAS_BACKGROUND);
    let place = min(first + thread.xy, batch.tile_size - 1u);
    write_picture(slot, place, gathered(slot, place, 0u));
    if CHANNELS > 1u {
        for (var channel = 1u; channel < CHANNELS; channel++) {
            write_light_part(slot, place, channel, gathered(slot, place, channel));
        }
    }
}
