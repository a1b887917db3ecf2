// Sort a list of items by bin, and size each bin's dispatch. With one bin, only `plan_all` runs.

#include "rendering/gpu_scene/scene.wgsl"
#include "rendering/raster/passes/list.wgsl"
#include "wgsl/threads.wgsl"

struct Tally {
    count: atomic<u32>,
    first: u32,
}

@group(0) var<storage, read_write> tallies: array<Tally>;
@group(0) var<storage, read_write> order: array<u32>;
@group(0) var<storage, read_write> dispatches: array<vec4u>;  // for all items, then for each bin

@compute @workgroup_size(1)
fn plan_all() {
    dispatches[0] = vec4u(groups_for(item_count()), 0u);
    for (var bin = 0u; bin < scene_numbering.bin_count; bin++) {
        atomicStore(&tallies[bin].count, 0u);
    }
}

var<workgroup> group_bin: u32;
var<workgroup> group_count: atomic<u32>;
var<workgroup> group_first: u32;

fn bin_of(index: u32) -> u32 {
    return scene_block(items[min(index, item_count() - 1u)].y).w;
}

// Count an item in its bin, and return how many came before it. Millions of atomics on one counter would queue up,
// so the items of a workgroup that share the bin of its first are counted together.
fn counted(index: u32, bin: u32) -> u32 {
    let is_leader = index % GROUP_SIZE == 0u;
    if is_leader {
        group_bin = bin;
        atomicStore(&group_count, 0u);
    }
    workgroupBarrier();
    let is_with_leader = bin == group_bin;
    var place = 0u;
    if index < item_count() {
        if is_with_leader {
            place = atomicAdd(&group_count, 1u);
        } else {
            place = atomicAdd(&tallies[bin].count, 1u);
        }
    }
    workgroupBarrier();
    if is_leader {
        group_first = atomicAdd(&tallies[bin].count, atomicLoad(&group_count));
    }
    workgroupBarrier();
    return place + select(0u, group_first, is_with_leader);
}

@compute @workgroup_size(GROUP_SIZE)
fn count_bins(thread: Thread) {
    let index = thread_index(thread);
    _ = counted(index, bin_of(index));
}

@compute @workgroup_size(1)
fn plan_bins() {
    var first = 0u;
    for (var bin = 0u; bin < scene_numbering.bin_count; bin++) {
        let count = atomicExchange(&tallies[bin].count, 0u);
        tallies[bin].first = first;
        dispatches[bin + 1u] = vec4u(groups_for(count), 0u);
        first += count;
    }
}

@compute @workgroup_size(GROUP_SIZE)
fn fill_bins(thread: Thread) {
    let index = thread_index(thread);
    let bin = bin_of(index);
    let place = counted(index, bin);
    if index < item_count() {
        order[tallies[bin].first + place] = index;
    }
}
