// The mean of each channel of the sums in each pixel.

#include "wgsl/threads.wgsl"

@group(0) var<uniform> job: Job;
@group(0) var<storage> slot_sums: array<vec4f>;
@group(0) var<storage, read_write> means: array<vec4f>;

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let index = thread_index(thread);
    if index < arrayLength(&slot_sums) / job.lanes {
        var sum = vec4f(0.0);
        for (var lane = 0u; lane < job.lanes; lane++) {
            sum += slot_sums[index * job.lanes + lane];
        }
        // A quotient may be rounded off, and what every sample saw must come to exactly 1.
        means[index] = select(sum / f32(job.samples), vec4f(1.0), sum == vec4f(f32(job.samples)));
    }
}
