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

@compute @workgroup_size(GROUP_SIZE)
fn count_bins(thread: Thread) {
    let index = thread_index(thread);
    if index < item_count() {
        atomicAdd(&tallies[scene_block(items[index].y).w].count, 1u);
    }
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
    if index < item_count() {
        let bin = scene_block(items[index].y).w;
        order[tallies[bin].first + atomicAdd(&tallies[bin].count, 1u)] = index;
    }
}
