// Add what the branches found to the items that started them, summing each pattern of neighbouring pixels.

#include "rendering/raster/branches/branch.wgsl"
#include "rendering/raster/passes/work.wgsl"

@group(0) var<storage> pixel_work: array<u32>;
@group(0) var<storage, read_write> results: array<vec4f>;

const INDIRECT_SPECULAR = 4u;  // its channel in `results`
const SOFTENING = 0.14;        // the weight of a sharp branch's neighbours, which stands in for anti-aliasing

// A box one pattern wide takes each of its points once. It is centred by halving its outermost pixels.
fn pattern_mean(slot: u32, centre: vec2u, own: Found, side: u32) -> Found {
    var sum = Found(own.light, own.escaped, own.through, own.kin);
    var total = 1.0;
    let reach = max(i32(side / 2u), 1);
    let rim = select(0.5, SOFTENING, side == 1u);
    for (var y = -reach; y <= reach; y++) {
        for (var x = -reach; x <= reach; x++) {
            let place = vec2u(vec2i(centre) + vec2i(x, y));
            let work = pixel_work[pixel_index(slot, place)];
            let link = branch_links[work >> COUNT_BITS][own.kin & 1u];
            let other = found[link - 1u];
            if (x != 0 || y != 0) && is_in_rect(slot, place) && (work & 7u) != 0u && link != 0u && other.kin == own.kin {
                let weight = select(1.0, rim, abs(x) == reach) * select(1.0, rim, abs(y) == reach);
                sum = Found(sum.light + other.light * weight, sum.escaped + other.escaped * weight, sum.through + other.through * weight, own.kin);
                total += weight;
            }
        }
    }
    return Found(sum.light / total, sum.escaped / total, sum.through / total, own.kin);
}

// The light and the alpha that a branch adds. Alpha is grey, so what coloured glass passes beyond that is light.
fn brought(slot: u32, place: vec2u, index: u32) -> vec4f {
    let start = starts[index];
    let mean = pattern_mean(slot, place, found[index], start.side);
    let through = start.weight * mean.through;
    let behind = color_behind(batch_views[slot].corner + (vec2f(place) + 0.5) / f32(SUPERSAMPLE), batch_views[slot].picture_size);
    let cleared = select(dot(through, vec3f(1.0 / 3.0)), -max3(-through), HAS_BACKGROUND);
    let tint = max(through - cleared, vec3f(0.0)) * select(start.beyond, behind.rgb / film.exposure, HAS_BACKGROUND);
    return vec4f(start.weight * (mean.light + mean.escaped * start.beyond) + tint, -cleared);
}

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) thread: vec3u) {
    let slot = view_slot(thread.z);
    let place = batch_views[slot].rect_start + thread.xy;
    let work = select(0u, pixel_work[pixel_index(slot, place)], is_in_rect(slot, place));
    for (var part = 0u; part < 2u * (work & 7u); part++) {
        let item = (work >> COUNT_BITS) + part / 2u;
        let link = branch_links[item][part & 1u];
        if link != 0u {
            let added = brought(slot, place, link - 1u);
            results[item * CHANNELS] = max(results[item * CHANNELS] + added, vec4f(0.0));
            if CHANNELS > 1u {
                results[item * CHANNELS + INDIRECT_SPECULAR] += vec4f(added.rgb, 0.0);
            }
        }
    }
}
