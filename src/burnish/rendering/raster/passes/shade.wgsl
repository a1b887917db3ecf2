// Shade one bin of the work list. Light goes to `results`; data passes go straight to the output.

#include "rendering/raster/passes/hit.wgsl"
#include "rendering/raster/passes/layers.wgsl"
#include "rendering/raster/passes/output.wgsl"
#include "wgsl/threads.wgsl"

@group(0) var<storage> item_count: u32;
@group(0) var<storage> items: array<vec2u>;
@group(0) var<storage> tallies: array<vec2u>;
@group(0) var<storage> order: array<u32>;
@group(0) var<storage, read_write> results: array<vec4f>;
@group(3) var<uniform> bin_number: vec4u;

const BRIGHTEST = 1e30;  // sums of pixels stay finite

// A user's model may return anything. Testing the bits is safe from compilers that assume there is no NaN.
fn sane_light(light: vec3f) -> vec3f {
    let is_number = (bitcast<vec3u>(light) & vec3u(0x7fffffffu)) <= vec3u(0x7f800000u);
    return clamp(select(vec3f(0.0), light, is_number), vec3f(0.0), vec3f(BRIGHTEST));
}

fn write_light(item: u32, shaded: Shaded, share: f32) {
    let total = shaded.direct_diffuse + shaded.direct_specular + shaded.indirect_diffuse + shaded.indirect_specular + shaded.emission;
    let weight = share * shaded.opacity;
    let first = item * CHANNELS;
    results[first] = vec4f(sane_light(total) * weight, weight);
    if CHANNELS > 1u {
        results[first + 1u] = vec4f(sane_light(shaded.direct_diffuse) * weight, 0.0);
        results[first + 2u] = vec4f(sane_light(shaded.direct_specular) * weight, 0.0);
        results[first + 3u] = vec4f(sane_light(shaded.indirect_diffuse) * weight, 0.0);
        results[first + 4u] = vec4f(sane_light(shaded.indirect_specular) * weight, 0.0);
        results[first + 5u] = vec4f(sane_light(shaded.emission) * weight, 0.0);
    }
}

fn write_data(work: Work, hit: Hit, shaded: Shaded) {
    let pixel = output_index(work.slot, work.pixel / SUPERSAMPLE);
    write_word(PLACE_DEPTH, pixel, bitcast<u32>(hit.depth));
    write_word(PLACE_DISTANCE, pixel, bitcast<u32>(hit.distance));
    write_word(PLACE_ID, pixel, hit.surface.object + 1u);
    write_word(PLACE_ROUGHNESS, pixel, bitcast<u32>(shaded.roughness));
    write_word(PLACE_METALLIC, pixel, bitcast<u32>(shaded.metallic));
    write_vector(PLACE_NORMAL, pixel, vec4f(shaded.normal, 0.0), 3u);
    write_vector(PLACE_CAMERA_NORMAL, pixel, vec4f(batch_views[work.slot].camera_from_world * shaded.normal, 0.0), 3u);
    write_vector(PLACE_ALBEDO, pixel, vec4f(shaded.albedo, 0.0), 3u);
}

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    var count = item_count;
    if IS_SORTED {
        count = tallies[bin_number.x].x;
    }
    // Spare threads repeat the last item: on a software driver, a return would mask every step after it.
    var item = min(thread_index(thread), count - 1u);
    if IS_SORTED {
        item = order[tallies[bin_number.x].y + item];
    }
    let work = unpacked_work(items[item]);
    let pixel = pixel_index(work.slot, work.pixel);
    let width = sqrt(f32(countOneBits(work.samples)) / f32(SAMPLE_COUNT));
    let hit = hit_at(work.slot, vec2f(work.pixel) + 0.5 + first_sample_offset(work.samples), work.id, width);
    look_up_shadows(hit.surface);
    let shaded = shade(hit.surface);
    if IS_LIT || IS_LAYERED {
        write_light(item, shaded, visible_share(pixel, work.samples));
    }
    var is_nearest_at_center = (work.samples & 1u) != 0u && all(work.pixel % SUPERSAMPLE == vec2u(SUPERSAMPLE / 2u));
    if IS_LAYERED {
        is_nearest_at_center &= accumulators[pixel].center == 0.0;
    }
    if !IS_GROUND && is_nearest_at_center {
        write_data(work, hit, shaded);
    }
}
