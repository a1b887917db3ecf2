// Rewrites the geometry of a tree's records for new vertex positions, and leaves their links (see refit.py).

#include "wgsl/math.wgsl"
#include "wgsl/threads.wgsl"

@group(0) var<storage> positions: array<f32>;
@group(0) var<storage> leaf_jobs: array<vec4u>; // three vertices, and the record
@group(0) var<storage> node_jobs: array<u32>;
@group(0) var<uniform> levels: RefitLevels;
@group(0) var<storage, read_write> boxes: array<f32>; // low and high, for each record
// These are one buffer.
@group(0) var<storage, read_write> triangles: array<BvhTriangle>;
@group(0) var<storage, read_write> nodes: array<BvhNode>;

fn position_of(vertex: u32) -> vec3f {
    return vec3f(positions[3u * vertex], positions[3u * vertex + 1u], positions[3u * vertex + 2u]);
}

fn store_box(record: u32, low: vec3f, high: vec3f) {
    let at = 6u * record;
    boxes[at] = low.x;
    boxes[at + 1u] = low.y;
    boxes[at + 2u] = low.z;
    boxes[at + 3u] = high.x;
    boxes[at + 4u] = high.y;
    boxes[at + 5u] = high.z;
}

@compute @workgroup_size(GROUP_SIZE)
fn fit_triangles(thread: Thread) {
    let job = leaf_jobs[min(thread_index(thread), arrayLength(&leaf_jobs) - 1u)];
    let a = position_of(job.x);
    let b = position_of(job.y);
    let c = position_of(job.z);
    let low = min(a, min(b, c));
    let high = max(a, max(b, c));
    let slack = BVH_SLACK * max3(max(-low, high));
    store_box(job.w, low - BVH_BOX_SLACKS * slack, high + BVH_BOX_SLACKS * slack);

    // A needle's two long edges are nearly parallel, so its short edge must be one of the pair.
    let scale = 1.0 / max(max3(high - low), 1e-30);
    let ab = (b - a) * scale;
    let bc = (c - b) * scale;
    let ca = (a - c) * scale;
    let normal = select(cross(ca, ab), cross(ab, bc), dot(bc, bc) < dot(ca, ca));
    triangles[job.w].a = a;
    triangles[job.w].b = b;
    triangles[job.w].c = c;
    triangles[job.w].slack = slack;
    triangles[job.w].normal = normal / max(max3(abs(normal)), 1e-30);
}

fn side_of(children: vec4u, side: u32) -> vec4f {
    let at = 6u * children + side;
    return vec4f(boxes[at.x], boxes[at.y], boxes[at.z], boxes[at.w]);
}

// Whole steps by which the children lie within their parent, a byte each.
fn packed_insets(insets: vec4f, step: f32) -> u32 {
    let bytes = vec4u(max(insets / step - BVH_STEP_MARGIN, vec4f(0.0))) << vec4u(0u, 8u, 16u, 24u);
    return bytes.x | bytes.y | bytes.z | bytes.w;
}

struct AxisFit {
    low: f32,
    high: f32,
    step: f32,
    lows: u32,
    highs: u32,
}

fn fit_axis(children: vec4u, axis: u32) -> AxisFit {
    let lows = side_of(children, axis);
    let highs = side_of(children, axis + 3u);
    let low = min(min(lows.x, lows.y), min(lows.z, lows.w));
    let high = max(max3(highs.xyz), highs.w);
    let step = (high - low) * BVH_STEP_PER_SIDE + 1e-37;
    return AxisFit(low, high, step, packed_insets(lows - low, step), ~packed_insets(high - highs, step));
}

fn fit_node(record: u32) {
    let first = nodes[record].first_child - levels.address;
    let children = first + min(vec4u(0u, 1u, 2u, 3u), vec4u(nodes[record].kind - 1u));
    let x = fit_axis(children, 0u);
    let y = fit_axis(children, 1u);
    let z = fit_axis(children, 2u);
    store_box(record, vec3f(x.low, y.low, z.low), vec3f(x.high, y.high, z.high));
    nodes[record].corner = vec3f(x.low, y.low, z.low);
    nodes[record].step = vec3f(x.step, y.step, z.step);
    nodes[record].low = vec3u(x.lows, y.lows, z.lows);
    nodes[record].high = vec3u(x.highs, y.highs, z.highs);
}

// One large level in many workgroups, or several small ones in turn in one.
@compute @workgroup_size(NODE_GROUP_SIZE)
fn fit_nodes(thread: Thread) {
    for (var level = 0u; level < levels.count; level++) {
        let jobs = levels.jobs[level];
        for (var job = jobs.x + thread.id.x; job < jobs.y; job += thread.groups.x * NODE_GROUP_SIZE) {
            fit_node(node_jobs[job]);
        }
        storageBarrier();
    }
}
