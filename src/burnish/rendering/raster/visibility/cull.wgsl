// Mark the triangles that may cover a sample. Each thread takes a span of ids, which lie in one object.

#include "rendering/gpu_scene/scene.wgsl"
#include "rendering/views.wgsl"
#include "wgsl/threads.wgsl"

@group(2) var<uniform> cull: Cull;
@group(2) var<storage, read_write> kept: array<u32>;

const SNAP = 0.01;  // in samples: more than the rasteriser moves a corner

fn cross2(a: vec2f, b: vec2f) -> f32 {
    return a.x * b.y - a.y * b.x;
}

// Corners are (x, y, w), with sample centres on whole numbers once divided. `front` is the sign of a front's area.
fn may_cover(clip: mat3x3f, front: f32) -> bool {
    let a = clip[0].xy / clip[0].z;
    let b = clip[1].xy / clip[1].z;
    let c = clip[2].xy / clip[2].z;
    let low = max(ceil(min(a, min(b, c)) - SNAP), vec2f(0.0));
    let high = min(floor(max(a, max(b, c)) + SNAP), cull.cell_size - 1.0);
    let extent = max(a, max(b, c)) - min(a, min(b, c));
    let slack = 2.0 * SNAP * (extent.x + extent.y + SNAP);
    let sides = vec3f(cross2(a - low, b - low), cross2(b - low, c - low), cross2(c - low, a - low));
    let misses_its_one_sample = all(low == high) && any(sides > vec3f(slack)) && any(sides < vec3f(-slack));
    let faces_away = cross2(b - a, c - a) * front < -2.0 * slack;
    let is_in_front = min(clip[0].z, min(clip[1].z, clip[2].z)) > 0.0;
    return !is_in_front || (all(low <= high) && !misses_its_one_sample && !faces_away);
}

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let span = thread_index(thread);
    if span >= cull.spans {
        return;
    }
    let first = cull.first + span * SPAN;
    let block = scene_block(first);
    let object = load_object(block.x);
    let rows = mat4x4f(object.row_x, object.row_y, object.row_z, vec4f(0.0, 0.0, 0.0, 1.0)) * transpose(batch_views[0].clip_from_world);
    let half = 0.5 * cull.cell_size;
    let onto_cell = mat3x4f(rows[0] * half.x + rows[3] * (half.x - 0.5), rows[3] * (half.y - 0.5) - rows[1] * half.y, rows[3]);
    let front = select(-cull.culls, cull.culls, object_is_mirrored(object));
    var bits = 0u;
    for (var id = first; id < min(first + SPAN, block.z); id++) {
        let corners = table_texel(scene_meshes, block.y + id) + object.first_vertex;
        let clip = mat3x3f(local_position(corners.x) * onto_cell, local_position(corners.y) * onto_cell, local_position(corners.z) * onto_cell);
        bits |= u32(may_cover(clip, front)) << (id - first);
    }
    kept[span] = bits;
}
