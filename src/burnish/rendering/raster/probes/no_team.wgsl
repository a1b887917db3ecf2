// One thread takes all of a probe's rays.

fn team_sum(thread: Thread, part: mat4x4f) -> mat4x4f {
    return part;
}
