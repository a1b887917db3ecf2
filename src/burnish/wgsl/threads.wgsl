// Flat kernels: `@compute @workgroup_size(GROUP_SIZE) fn main(thread: Thread)`, started by `Device.run`.

const GROUP_SIZE = 64u;

struct Thread {
    @builtin(global_invocation_id) id: vec3u,
    @builtin(num_workgroups) groups: vec3u,
}

// The last workgroups run past the count that was asked for, so check the result against it.
fn thread_index(thread: Thread) -> u32 {
    return thread.id.y * thread.groups.x * GROUP_SIZE + thread.id.x;
}

// Workgroups for `threads`, folded into rows where one row would pass WebGPU's limit.
fn groups_for(threads: u32) -> vec3u {
    let groups = (threads + GROUP_SIZE - 1u) / GROUP_SIZE;
    let rows = groups / 65535u + 1u;
    return vec3u((groups + rows - 1u) / rows, rows, 1u);
}
