// Shade one bin of a list. Light goes to `results`; data passes go straight to the output.

#include "rendering/gpu_scene/ground.wgsl"
#include "rendering/raster/passes/hit.wgsl"
#include "rendering/raster/passes/layers.wgsl"
#include "rendering/raster/passes/list.wgsl"
#include "wgsl/threads.wgsl"

// shading/shade.wgsl, shading/unlit.wgsl or ground.wgsl.
#slot fn shade(surface: Surface) -> Shaded

// What follows mirrors and glass: rendering/raster/branches/shade.wgsl, or none.wgsl beside it.
#slot fn is_primary() -> bool
#slot fn branch_beam(index: u32) -> Beam
#slot fn branch_roughness(index: u32) -> f32
#slot fn start_branches(item: u32, pixel: vec2u, beam: Beam, hit: Hit, shaded: Shaded, share: f32) -> Shaded
#slot fn continue_branch(index: u32, hit: Hit, shaded: Shaded)

// rendering/raster/flow/flow.wgsl, or none.wgsl beside it.
#slot fn write_flow(slot: u32, pixel: u32, id: u32, weights: vec3f)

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

fn total_light(shaded: Shaded) -> vec3f {
    return sane_light(shaded.direct_diffuse + shaded.direct_specular + shaded.indirect_diffuse + shaded.indirect_specular + shaded.emission);
}

fn write_light(item: u32, shaded: Shaded, share: f32) {
    let weight = share * shaded.opacity;
    let first = item * CHANNELS;
    results[first] = vec4f(total_light(shaded) * weight, weight);
    if CHANNELS > 1u {
        results[first + 1u] = vec4f(sane_light(shaded.direct_diffuse) * weight, 0.0);
        results[first + 2u] = vec4f(sane_light(shaded.direct_specular) * weight, 0.0);
        results[first + 3u] = vec4f(sane_light(shaded.indirect_diffuse) * weight, 0.0);
        results[first + 4u] = vec4f(sane_light(shaded.indirect_specular) * weight, 0.0);
        results[first + 5u] = vec4f(sane_light(shaded.emission) * weight, 0.0);
    }
}

fn write_data(work: Work, beam: Beam, hit: Hit, shaded: Shaded) {
    let pixel = output_index(work.slot, work.pixel / SUPERSAMPLE);
    let surface = hit.surface;
    write_word(PLACE_DEPTH, pixel, bitcast<u32>(camera_depth(work.slot, beam, hit.depth)));
    write_word(PLACE_DISTANCE, pixel, bitcast<u32>(hit.depth * length(beam.direction)));
    write_word(PLACE_ID, pixel, hit.object.tags.x);
    write_word(PLACE_INSTANCE, pixel, hit.object.tags.y);
    write_word(PLACE_ANNOTATIONS, pixel, hit.object.tags.y);
    write_word(PLACE_LABEL, pixel, hit.object.tags.z);
    write_word(PLACE_TRIANGLE, pixel, surface.triangle / select(1u, 2u, IS_WIDE) + 1u);
    write_word(PLACE_ROUGHNESS, pixel, bitcast<u32>(shaded.roughness));
    write_word(PLACE_METALLIC, pixel, bitcast<u32>(shaded.metallic));
    write_vector(PLACE_NORMAL, pixel, vec4f(shaded.normal, 0.0), 3u);
    write_vector(PLACE_CAMERA_NORMAL, pixel, vec4f(batch_views[work.slot].camera_from_world * shaded.normal, 0.0), 3u);
    write_vector(PLACE_FACE_NORMAL, pixel, vec4f(surface.face_normal, 0.0), 3u);
    write_vector(PLACE_ALBEDO, pixel, vec4f(shaded.albedo, 0.0), 3u);
    write_vector(PLACE_POSITION, pixel, vec4f(surface.position + scene_numbering.origin, 0.0), 3u);
    write_vector(PLACE_BARYCENTRIC, pixel, vec4f(surface.weights, 0.0), 3u);
    write_vector(PLACE_UV, pixel, vec4f(surface.uv0[0], 0.0, 0.0), 2u);
    write_flow(work.slot, pixel, work.id, surface.weights);
}

fn fade_at_border(work: Work) -> f32 {
    let place = batch_views[work.slot].corner + (vec2f(work.pixel) + 0.5) / f32(SUPERSAMPLE);
    return select(1.0, border_fade(place, batch_views[work.slot].picture_size), batch.fades_ground != 0u);
}

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    var count = item_count();
    if IS_SORTED {
        count = tallies[bin_number.x].x;
    }
    // Spare threads repeat the last item: on a software driver, a return would mask every step after it.
    var item = min(thread_index(thread), count - 1u);
    if IS_SORTED {
        item = order[tallies[bin_number.x].y + item];
    }
    let is_spare = HAS_BRANCHES && thread_index(thread) >= count;  // a branch must be started or moved on only once
    let words = items[item];
    let work = unpacked_work(words);
    var beam = camera_beam(work.slot, vec2f(work.pixel) + 0.5 + first_sample_offset(work.samples));
    var width = sqrt(f32(countOneBits(work.samples)) / f32(SAMPLE_COUNT));
    if !is_primary() {
        beam = branch_beam(words.x);
        width = 1.0;
    }
    var hit = hit_at(beam, work.id, width, is_primary());
    hit.surface.least_roughness = select(branch_roughness(words.x), 0.0, is_primary());
    var shaded = shade(hit.surface);
    if IS_GROUND {
        shaded.opacity *= batch.ground_strength * select(1.0, fade_at_border(work), is_primary());
    }
    if is_primary() && !is_spare {
        let pixel = pixel_index(work.slot, work.pixel);
        if IS_LIT || IS_LAYERED {
            let share = visible_share(pixel, work.samples);
            write_light(item, start_branches(item, work.pixel, beam, hit, shaded, share), share);
        }
        var is_nearest_at_center = (work.samples & 1u) != 0u && all(work.pixel % SUPERSAMPLE == vec2u(SUPERSAMPLE / 2u));
        if IS_LAYERED {
            is_nearest_at_center &= accumulators[pixel].center == 0.0;
        }
        if !IS_GROUND && is_nearest_at_center {
            write_data(work, beam, hit, shaded);
        }
    } else if !is_spare {
        continue_branch(words.x, hit, shaded);
    }
}
