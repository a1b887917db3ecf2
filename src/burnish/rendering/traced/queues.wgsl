// A kernel's side of the wavefront: take a slot from its own queue, and leave it in the queue of the next kernel.

#include "rendering/traced/path.wgsl"
#include "rendering/traced/traits.wgsl"
#include "wgsl/threads.wgsl"

@group(0) var<storage, read_write> paths: array<Path>;
@group(0) var<storage, read_write> tickets: array<vec2u>;
@group(0) var<storage, read_write> counters: array<atomic<u32>>;
@group(0) var<storage> queue_spans: array<vec2u>;
@group(0) var<storage> queue: array<u32>;
@group(3) var<uniform> own_queue: vec4u;

var<private> sample_when_taken: u32;

fn has_slot(thread: Thread) -> bool {
    return thread_index(thread) < queue_spans[own_queue.x].y;
}

fn take_slot(thread: Thread) -> u32 {
    let slot = queue[queue_spans[own_queue.x].x + thread_index(thread)];
    path = paths[slot];
    sample_when_taken = path.sample;
    return slot;
}

// Any kernel can start a path.
fn next_queue() -> u32 {
    if HAS_MANY_QUEUES && has_hit() {
        return traits_of(path.instance).queue;
    }
    return own_queue.x;
}

fn is_ours() -> bool {
    return next_queue() == own_queue.x;
}

fn leave_slot(slot: u32) {
    atomicAdd(&counters[PATHS_ENDED], (path.sample - sample_when_taken) / job.lanes);
    var ticket = vec2u(NO_QUEUE);
    if !is_finished() {
        paths[slot] = path;
        ticket.x = next_queue();
        ticket.y = atomicAdd(&counters[QUEUE_LENGTHS + ticket.x], 1u);
    }
    tickets[slot] = ticket;
}
