// Trace the next ray of each branch that goes on, and list those that meet something.

#include "rendering/raster/branches/branch.wgsl"
#include "wgsl/threads.wgsl"

// Whether a ray that has only passed through glass shows the picture's background, and not the environment.
#slot const SHOWS_BACKGROUND

@group(0) var<storage, read_write> item_counts: array<atomic<u32>>;
@group(0) var<storage> list_before: array<vec2u>;
@group(0) var<storage, read_write> list_after: array<vec2u>;  // a branch, and the id of its triangle
@group(0) var<storage, read_write> dispatches: array<vec4u>;
@group(3) var<uniform> list_number: vec4u;

const EVERYTHING = MASK_OPAQUE | MASK_CUT_OUT | MASK_BLENDED | MASK_GLASS | MASK_GROUND;

var<private> met_mask: u32;

// As in the raster, the back of a one-sided face is not there. A volume needs its back to end.
fn stops_ray(instance: u32, instance_mask: u32, triangle: u32, uv: vec2f, is_front: bool) -> bool {
    let is_culled = !is_front && (instance_mask & (MASK_DOUBLE_SIDED | MASK_VOLUME)) == 0u;
    let stops = !is_culled && opacity_along_rays(instance, instance_mask, triangle, uv, is_front) > 0.002;
    met_mask = select(met_mask, instance_mask, stops);
    return stops;
}

fn started_count() -> u32 {
    return min(atomicLoad(&branch_count), arrayLength(&branches));
}

@compute @workgroup_size(1)
fn plan_first() {
    dispatches[0] = vec4u(groups_for(started_count()), 0u);
}

fn follow(index: u32, branch: Branch, is_first: bool) {
    let hit = closest_hit(branch.origin, branch.direction, 1e30, EVERYTHING);
    let is_hit = hit.instance != NO_HIT;
    // A volume that is not closed absorbs over the thickness that its material states.
    let is_still_inside = is_hit && ((met_mask & MASK_VOLUME) != 0u || hit.t < branch.thickness);
    let weight = branch.weight * exp(-branch.absorption * select(branch.thickness, hit.t, is_still_inside));
    if is_hit {
        branches[index].weight = weight;
        branches[index].absorption = select(vec3f(0.0), branch.absorption, is_still_inside);
        list_after[atomicAdd(&item_counts[list_number.x], 1u)] = vec2u(index, triangle_id(hit.instance, hit.triangle));
    } else if SHOWS_BACKGROUND && branch.is_seen_through != 0u {
        found[index].through = weight;
    } else if is_first && branch.is_seen_through == 0u {
        found[index].escaped = 1.0;
    } else {
        found[index].light += weight * branch.beyond;
    }
}

// No early return: Mesa runs a loop that follows one to its limit of 65,535 turns.
@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let is_first = list_number.x == 1u;
    let count = select(atomicLoad(&item_counts[list_number.x - 1u]), started_count(), is_first);
    let listed = min(thread_index(thread), count - 1u);
    let index = select(list_before[listed].x, listed, is_first);
    let branch = branches[index];
    if listed == thread_index(thread) && max3(branch.weight) > 0.0 {
        follow(index, branch, is_first);
    }
}
