// Several threads share a probe's rays. A GPU has threads to spare, and would else wait for the probe with the most.

var<workgroup> team_parts: array<mat4x4f, GROUP_SIZE>;

fn team_sum(thread: Thread, part: mat4x4f) -> mat4x4f {
    let own = thread.id.x % GROUP_SIZE;
    workgroupBarrier();
    team_parts[own] = part;
    workgroupBarrier();
    var sum: mat4x4f;
    for (var member = 0u; member < TEAM; member++) {
        sum += team_parts[own - own % TEAM + member];
    }
    return sum;
}
