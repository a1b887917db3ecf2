// Between rounds of the wavefront: sort the slots that have work left by their tickets (a queue, and a place in it).

#include "rendering/traced/sampler.wgsl"
#include "wgsl/threads.wgsl"

@group(0) var<uniform> job: Job;
@group(0) var<storage, read_write> paths: array<Path>;
@group(0) var<storage, read_write> tickets: array<vec2u>;
@group(0) var<storage, read_write> counters: array<u32>;
@group(0) var<storage, read_write> queue_spans: array<vec2u>;  // the first place and the length
@group(0) var<storage, read_write> queue: array<u32>;
@group(0) var<storage, read_write> dispatches: array<vec4u>;

// Give each slot its first sample, and a place in the first queue.
@compute @workgroup_size(GROUP_SIZE)
fn begin(thread: Thread) {
    let slot = thread_index(thread);
    if slot < job.slots {
        paths[slot].sample = job.first_sample + (slot + job.lanes - job.first_sample % job.lanes) % job.lanes;
        paths[slot].flags = 0u;
        paths[slot].seed = mixed(hashed(job.seed), job.first_pixel + slot / job.lanes);
        tickets[slot] = vec2u(0u, slot);
    }
    if slot == 0u {
        counters[QUEUE_LENGTHS] = job.slots;
    }
}

@compute @workgroup_size(1)
fn plan() {
    var first = 0u;
    for (var index = 0u; index < job.queues; index++) {
        let length = counters[QUEUE_LENGTHS + index];
        counters[QUEUE_LENGTHS + index] = 0u;
        queue_spans[index] = vec2u(first, length);
        dispatches[index] = vec4u(groups_for(length), 0u);
        first += length;
    }
    counters[SLOTS_WAITING] = first;
}

@compute @workgroup_size(GROUP_SIZE)
fn fill(thread: Thread) {
    let slot = thread_index(thread);
    if slot < job.slots && tickets[slot].x != NO_QUEUE {
        queue[queue_spans[tickets[slot].x].x + tickets[slot].y] = slot;
    }
}
