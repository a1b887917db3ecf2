// A rasteriser in compute, for data-centre GPUs, which have little raster hardware. One thread covers a small
// triangle; large ones are queued and shared between workgroups. A 64-bit atomic keeps the nearest sample.
// Triangles must lie in front of the camera, so that none needs clipping.

#include "rendering/gpu_scene/scene.wgsl"
#include "rendering/views.wgsl"
#include "rendering/raster/visibility/sample.wgsl"
#include "wgsl/threads.wgsl"

// amodal/mark.wgsl or amodal/none.wgsl.
#slot fn mark_covered(slot: u32, texel: vec2i, instance: u32)

struct LargeTriangles {
    count: atomic<u32>,
    entries: array<vec2u>,  // id and view
}

@group(0) var<storage, read_write> packed_samples: array<atomic<u64>>;
@group(0) var<storage, read_write> large_triangles: LargeTriangles;
@group(0) var<uniform> target_layout: TargetLayout;
@group(2) var<uniform> id_range: IdRange;

const SUBSAMPLE_BITS = 8u;
const LARGE_AREA = 512;
const BAND = 8;  // a workgroup covers BAND × BAND samples at a time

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
        triangle.exists && area != 0li && (is_front || is_seen_from_behind(triangle)) && all(low <= high),
        low, high, vec2i(a.xy), vec2i(b.xy), vec2i(c.xy), vec3f(a.z, b.z, c.z) / abs(f32(area)),
        id, triangle.instance, corner.y * target_layout.width + corner.x, view,
    );
}

fn cover(t: Setup, start: vec2i, stride: vec2i) {
    for (var y = t.low.y + start.y; y <= t.high.y; y += stride.y) {
        for (var x = t.low.x + start.x; x <= t.high.x; x += stride.x) {
            let point = vec2i(x, y) << vec2u(SUBSAMPLE_BITS);
            let wa = edge(t.b, t.c, point);
            let wb = edge(t.c, t.a, point);
            let wc = edge(t.a, t.b, point);
            if wa >= edge_bias(t.b, t.c) && wb >= edge_bias(t.c, t.a) && wc >= edge_bias(t.a, t.b) {
                let depth = dot(vec3f(f32(wa), f32(wb), f32(wc)), t.depths);
                if depth > 0.0 {
                    let texel = t.first_texel + u32(y) * target_layout.width + u32(x);
                    // The id is inverted, so that the first of two coplanar surfaces wins, as it does in hardware.
                    atomicMax(&packed_samples[texel], (u64(opaque_key(depth, t.object)) << 32u) | u64(~t.id));
                    mark_covered(t.view, batch_views[t.view].cell_low - 1 + vec2i(x, y), t.object);
                }
            }
        }
    }
}

@compute @workgroup_size(GROUP_SIZE)
fn cover_small(thread: Thread) {
    let index = thread_index(thread);
    if index >= id_range.count {
        return;
    }
    let t = set_up(id_range.first + index, thread.id.z);
    if !t.is_drawn {
        return;
    }
    let extent = t.high - t.low + 1;
    if extent.x * extent.y > LARGE_AREA {
        let place = atomicAdd(&large_triangles.count, 1u);
        if place < arrayLength(&large_triangles.entries) {
            large_triangles.entries[place] = vec2u(t.id, thread.id.z);
            return;
        }
    }
    cover(t, vec2i(0), vec2i(1));
}

// Workgroups step through the queue along x, and share each triangle's bands of rows along y.
@compute @workgroup_size(BAND, BAND)
fn cover_large(@builtin(workgroup_id) group: vec3u, @builtin(num_workgroups) groups: vec3u, @builtin(local_invocation_id) local: vec3u) {
    let count = min(atomicLoad(&large_triangles.count), arrayLength(&large_triangles.entries));
    for (var place = group.x; place < count; place += groups.x) {
        let entry = large_triangles.entries[place];
        cover(set_up(entry.x, entry.y), vec2i(local.xy) + vec2i(0, i32(group.y) * BAND), vec2i(BAND, i32(groups.y) * BAND));
    }
}
