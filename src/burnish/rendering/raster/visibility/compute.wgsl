// A rasteriser in compute, for data-centre GPUs, which have little raster hardware. One thread covers a small
// triangle; large ones are queued in parts, a workgroup for each. A 64-bit atomic keeps the nearest sample.
// Triangles must lie in front of the camera, so that none needs clipping.

#include "rendering/gpu_scene/scene.wgsl"
#include "rendering/views.wgsl"
#include "wgsl/threads.wgsl"

// amodal/mark.wgsl or amodal/none.wgsl.
#slot fn mark_covered(slot: u32, texel: vec2i, instance: u32)
// keep_opaque.wgsl or keep_layer.wgsl. A key of 0 keeps nothing.
#slot fn is_there(triangle: SceneTriangle) -> bool
#slot fn sample_key(texel: u32, id: u32, object: u32, depth: f32) -> u32

struct LargeTriangles {
    count: atomic<u32>,
    entries: array<vec2u>,  // an id; and a byte each for its view, which part this is, and how many it has
}

@group(0) var<storage, read_write> packed_samples: array<atomic<u64>>;
@group(0) var<storage, read_write> large_triangles: LargeTriangles;
@group(0) var<uniform> target_layout: TargetLayout;
@group(2) var<uniform> id_range: IdRange;

const SUBSAMPLE_BITS = 8u;
const LARGE_AREA = 256;       // samples in a triangle's box
const LANES = vec2i(8, 4);    // of a workgroup, which covers that many samples at a time
const PATCH = vec2i(64, 64);  // a large triangle's box is cut into these, and its parts take them in turn
const MOST_PARTS = 255u;

struct Setup {
    is_drawn: bool,
    low: vec2i,   // the samples that it may cover, in the cell
    high: vec2i,
    a: vec2i,     // fixed point, with sample centres on whole numbers; clockwise on the target
    b: vec2i,
    c: vec2i,
    depths: vec3f,  // each divided by twice the area
    id: u32,
    object: u32,
    first_texel: u32,
    view: u32,
}

fn edge(start: vec2i, end: vec2i, point: vec2i) -> i64 {
    return i64(end.x - start.x) * i64(point.y - start.y) - i64(end.y - start.y) * i64(point.x - start.x);
}

// The top-left rule: a sample on a shared edge belongs to exactly one triangle.
fn edge_bias(start: vec2i, end: vec2i) -> i64 {
    return select(1li, 0li, end.y < start.y || (end.y == start.y && end.x > start.x));
}

fn projected(triangle: SceneTriangle, vertex: u32, view: u32) -> vec3f {
    let clip = batch_views[view].clip_from_world * vec4f(world_position(triangle.object, vertex), 1.0);
    let sample = (clip.xy / clip.w * vec2f(0.5, -0.5) + 0.5) * vec2f(target_layout.cell_size) - 0.5;
    return vec3f(round(sample * f32(1u << SUBSAMPLE_BITS)), clip.z / clip.w);
}

fn set_up(id: u32, view: u32) -> Setup {
    let triangle = scene_triangle(id);
    let a = projected(triangle, triangle.vertices.x, view);
    var b = projected(triangle, triangle.vertices.y, view);
    var c = projected(triangle, triangle.vertices.z, view);
    let area = edge(vec2i(a.xy), vec2i(b.xy), vec2i(c.xy));
    let is_front = (area < 0li) != object_is_mirrored(triangle.object);
    if area < 0li {
        let swapped = b;
        b = c;
        c = swapped;
    }
    let rounding = vec2i((1 << SUBSAMPLE_BITS) - 1);
    let low = max((vec2i(min(a.xy, min(b.xy, c.xy))) + rounding) >> vec2u(SUBSAMPLE_BITS), vec2i(0));
    let high = min(vec2i(max(a.xy, max(b.xy, c.xy))) >> vec2u(SUBSAMPLE_BITS), vec2i(target_layout.cell_size) - 1);
    let corner = vec2u(batch_views[view].cell_low - 1);
    return Setup(
        triangle.exists && is_there(triangle) && area != 0li && (is_front || is_seen_from_behind(triangle)) && all(low <= high),
        low, high, vec2i(a.xy), vec2i(b.xy), vec2i(c.xy), vec3f(a.z, b.z, c.z) / abs(f32(area)),
        id, triangle.instance, corner.y * target_layout.width + corner.x, view,
    );
}

// How the three edge functions change over a step of whole samples.
fn edge_steps(t: Setup, step: vec2i) -> vec3<i64> {
    let across = vec3i(t.b.y - t.c.y, t.c.y - t.a.y, t.a.y - t.b.y);
    let down = vec3i(t.c.x - t.b.x, t.a.x - t.c.x, t.b.x - t.a.x);
    let fixed = step << vec2u(SUBSAMPLE_BITS);
    return vec3<i64>(across) * i64(fixed.x) + vec3<i64>(down) * i64(fixed.y);
}

// At a sample. Each is the weight of the opposite corner, times twice the area.
fn edges_at(t: Setup, sample: vec2i) -> vec3<i64> {
    let point = sample << vec2u(SUBSAMPLE_BITS);
    return vec3(edge(t.b, t.c, point), edge(t.c, t.a, point), edge(t.a, t.b, point));
}

// The samples from `low` to `high`, in steps of `stride`.
fn cover(t: Setup, low: vec2i, high: vec2i, stride: vec2i) {
    let bias = vec3(edge_bias(t.b, t.c), edge_bias(t.c, t.a), edge_bias(t.a, t.b));
    let across = edge_steps(t, vec2i(stride.x, 0));
    let down = edge_steps(t, vec2i(0, stride.y));
    var row = edges_at(t, low) - bias;
    var edges = row;
    var place = low;
    // One loop, not two: threads whose boxes differ in shape then stay in step.
    while all(place <= high) {
        if (edges.x | edges.y | edges.z) >= 0li {
            keep(t, place, dot(vec3f(edges + bias), t.depths));
        }
        place.x += stride.x;
        edges += across;
        if place.x > high.x {
            place = vec2i(low.x, place.y + stride.y);
            row += down;
            edges = row;
        }
    }
}

fn keep(t: Setup, place: vec2i, depth: f32) {
    if depth > 0.0 {
        let texel = t.first_texel + u32(place.y) * target_layout.width + u32(place.x);
        let key = sample_key(texel, t.id, t.object, depth);
        if key != 0u {
            atomicMax(&packed_samples[texel], (u64(key) << 32u) | u64(~t.id));  // see `unpacked_sample`
        }
        mark_covered(t.view, batch_views[t.view].cell_low - 1 + place, t.object);
    }
}

fn patches_of(t: Setup) -> vec2u {
    return vec2u((t.high - t.low) / PATCH + 1);
}

// Whether the queue had room for all of the triangle.
fn is_queued(t: Setup) -> bool {
    let room = arrayLength(&large_triangles.entries);
    let patches = patches_of(t);
    var parts = min(patches.x * patches.y, MOST_PARTS);
    if parts > 1u && atomicLoad(&large_triangles.count) > room / 2u {
        parts = 1u;  // there is work enough for every workgroup already
    }
    let first = atomicAdd(&large_triangles.count, parts);
    for (var part = 0u; part < parts && first + part < room; part++) {
        large_triangles.entries[first + part] = vec2u(t.id, t.view | part << 8u | parts << 16u);
    }
    return first + parts <= room;
}

@compute @workgroup_size(GROUP_SIZE)
fn cover_small(thread: Thread) {
    let index = thread_index(thread);
    let t = set_up(id_range.first + min(index, id_range.count - 1u), thread.id.z);
    let extent = t.high - t.low + 1;
    if t.is_drawn && index < id_range.count && !(extent.x * extent.y > LARGE_AREA && is_queued(t)) {
        cover(t, t.low, t.high, vec2i(1));
    }
}

@compute @workgroup_size(LANES.x, LANES.y)
fn cover_large(@builtin(workgroup_id) group: vec3u, @builtin(num_workgroups) groups: vec3u, @builtin(local_invocation_id) lane: vec3u) {
    let count = min(atomicLoad(&large_triangles.count), arrayLength(&large_triangles.entries));
    for (var place = group.x; place < count; place += groups.x) {
        let entry = large_triangles.entries[place];
        let t = set_up(entry.x, entry.y & 255u);
        let patches = patches_of(t);
        // From a patch's first sample to the corner where each edge function is greatest.
        let rise = max(edge_steps(t, vec2i(PATCH.x - 1, 0)), vec3(0li)) + max(edge_steps(t, vec2i(0, PATCH.y - 1)), vec3(0li));
        for (var index = entry.y >> 8u & 255u; index < patches.x * patches.y; index += entry.y >> 16u) {
            let low = t.low + vec2i(vec2u(index % patches.x, index / patches.x)) * PATCH;
            if all(edges_at(t, low) + rise >= vec3(0li)) {
                cover(t, low + vec2i(lane.xy), min(low + PATCH - 1, t.high), LANES);
            }
        }
    }
}
