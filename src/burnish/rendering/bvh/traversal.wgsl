// Rays through the two-level BVH (see bvh.py). A direction need not have unit length: t counts multiples of it.

#include "wgsl/math.wgsl"
#include "wgsl/table.wgsl"
#include "rendering/bvh/offset.wgsl"

// Whether a candidate hit counts. It may read `candidate_t`. solid.wgsl takes them all.
#slot fn stops_ray(instance: u32, instance_mask: u32, triangle: u32, uv: vec2f, is_front: bool) -> bool

var<private> candidate_t: f32;

@group(1) var bvh_records: texture_2d<u32>;
@group(1) var<uniform> bvh_root: vec4u;

const NO_HIT = 0xffffffffu;

struct RayHit {
    t: f32,
    instance: u32,  // NO_HIT for a miss
    triangle: u32,  // the row of the mesh's indices
    uv: vec2f,      // the weights of corners 1 and 2
    is_front: bool, // by the winding in the mesh's own space
}

// The nearest hit with 0 < t < t_max, among instances that share a bit with `mask`.
// Of equally near ones it is the first by instance and then by triangle, so the tree's shape does not matter.
fn closest_hit(origin: vec3f, direction: vec3f, t_max: f32, mask: u32) -> RayHit {
    return bvh_traverse(origin, direction, t_max, mask, false);
}

fn any_hit(origin: vec3f, direction: vec3f, t_max: f32, mask: u32) -> bool {
    return bvh_traverse(origin, direction, t_max, mask, true).instance != NO_HIT;
}

// A ray in the space of one level.
struct BvhRay {
    origin: vec3f,
    direction: vec3f,
    reciprocal: vec3f,
    slack: vec3f, // how far rounding may have moved the origin, along each axis
}

fn bvh_ray(origin: vec3f, direction: vec3f, slack: vec3f) -> BvhRay {
    let least = max3(abs(direction)) * 1e-18;
    return BvhRay(origin, direction, 1.0 / select(direction, vec3f(least), abs(direction) < vec3f(least)), slack);
}

fn bvh_ray_in_instance(instance: BvhInstance, origin: vec3f, direction: vec3f) -> BvhRay {
    let rows = mat3x3f(instance.x.xyz, instance.y.xyz, instance.z.xyz);
    let translation = vec3f(instance.x.w, instance.y.w, instance.z.w);
    let slack = vec3f(BVH_SLACK * max3(abs(origin) + abs(translation)));
    return bvh_ray((origin - translation) * rows, direction * rows, slack * mat3x3f(abs(rows[0]), abs(rows[1]), abs(rows[2])));
}

// Where the ray meets one side of each child, as the bits of floats. Positive ones compare as integers do, and negative
// ones stay below them. A software driver takes the lesser of two integers in a third of the time.
fn bvh_plane_ts(bytes: u32, t_step: f32, t_corner: f32) -> vec4i {
    let steps = vec4i((vec4u(bytes) >> vec4u(0u, 8u, 16u, 24u)) & vec4u(255u));
    return bitcast<vec4i>(vec4f(steps) * t_step + t_corner);
}

// A queue is children's slots, two bits each with the next one lowest, under a single set bit.
const BVH_EMPTY_QUEUE = 1u;
const BVH_QUEUE_BITS = 7u; // for the three that can be left waiting

// The queue of the children whose boxes the ray meets, nearest first.
fn bvh_children_met(node: BvhNode, ray: BvhRay, t_max: f32) -> u32 {
    let is_backward = ray.reciprocal < vec3f(0.0);
    let entries = select(node.low, node.high, is_backward);
    let exits = select(node.high, node.low, is_backward);
    let t_step = node.step * ray.reciprocal;
    let t_corner = (node.corner - ray.origin) * ray.reciprocal;
    let t_slack = BVH_BOX_SLACKS * ray.slack * abs(ray.reciprocal);
    let early = t_corner - t_slack;
    let late = t_corner + t_slack;
    let near = max(
        max(bvh_plane_ts(entries.x, t_step.x, early.x), bvh_plane_ts(entries.y, t_step.y, early.y)),
        max(bvh_plane_ts(entries.z, t_step.z, early.z), vec4i(0)),
    );
    let far = min(
        min(bvh_plane_ts(exits.x, t_step.x, late.x), bvh_plane_ts(exits.y, t_step.y, late.y)),
        min(bvh_plane_ts(exits.z, t_step.z, late.z), vec4i(bitcast<i32>(t_max))),
    );
    let slots = vec4u(0u, 1u, 2u, 3u);
    let is_met = (near <= far) & (slots < vec4u(node.kind));

    // Each distance carries its slot through the sort, in its lowest bits.
    let keys = select(vec4u(0xfffffffcu), (vec4u(near) & vec4u(0xfffffffcu)) | slots, is_met);
    let lesser = min(keys.xz, keys.yw);
    let greater = max(keys.xz, keys.yw);
    let middle = vec2u(max(lesser.x, lesser.y), min(greater.x, greater.y));
    let sorted = vec4u(min(lesser.x, lesser.y), min(middle.x, middle.y), max(middle.x, middle.y), max(greater.x, greater.y));
    let order = (sorted & vec4u(3u)) << vec4u(0u, 2u, 4u, 6u);
    let bits = select(vec4u(0u), vec4u(2u), is_met);
    return order.x | order.y | order.z | order.w | (BVH_EMPTY_QUEUE << (bits.x + bits.y + bits.z + bits.w));
}

struct BvhCrossing {
    is_inside: bool,
    t: f32,
    t_slack: f32,
    weights: vec3f, // of the corners, not yet normalised
    is_front: bool,
}

// Each edge is moved outward by the slack. Exact tests only seal edges whose ends are the same numbers, and those of
// two instances, or of a T-junction, are not.
fn bvh_crossing(triangle: BvhTriangle, ray: BvhRay) -> BvhCrossing {
    let a = triangle.a - ray.origin;
    let b = triangle.b - ray.origin;
    let c = triangle.c - ray.origin;
    let slope = dot(triangle.normal, ray.direction);
    let t = dot(triangle.normal, a) / slope;
    let slack = ray.slack + triangle.slack;

    let across_a = cross(triangle.c - triangle.b, ray.direction);
    let across_b = cross(triangle.a - triangle.c, ray.direction);
    let across_c = cross(triangle.b - triangle.a, ray.direction);
    let weights = vec3f(dot(across_a, b), dot(across_b, c), dot(across_c, a)) * select(1.0, -1.0, slope < 0.0);
    let margins = vec3f(dot(abs(across_a), slack), dot(abs(across_b), slack), dot(abs(across_c), slack));

    // Moved edges meet far beyond a sharp corner, and everywhere when the triangle is seen edge-on.
    let point = t * ray.direction;
    let outside = max(min(a, min(b, c)) - point, point - max(a, max(b, c)));
    let is_inside = all(weights >= -margins) & all(outside <= (BVH_BOX_SLACKS - 2.0) * slack) & (slope != 0.0);
    return BvhCrossing(is_inside, t, dot(abs(triangle.normal), slack) / slope, weights, slope < 0.0);
}

fn bvh_uv(weights: vec3f) -> vec2f {
    let inside = max(weights, vec3f(1e-37));
    return inside.yz / (inside.x + inside.y + inside.z);
}

const BVH_TIE_SLACKS = 16.0; // faces this near coincide: a ray that left one by `offset_origin` would skip the other

// One entry for each node that has children left waiting: its first child, and then their queue.
var<private> bvh_stack: array<u32, BVH_STACK_SIZE>;

// Every step reads one record, whatever its kind, so that lanes at different kinds share the reads. Software drivers
// run a whole step even after a `break`, so the loop is left only at its end.
fn bvh_traverse(origin: vec3f, direction: vec3f, t_max: f32, mask: u32, wants_any: bool) -> RayHit {
    var hit = RayHit(t_max, NO_HIT, 0u, vec2f(0.0), false);
    let world_ray = bvh_ray(origin, direction, vec3f(4.0 * BVH_SLACK * max3(abs(origin))));
    var ray = world_ray;
    var rank = t_max;         // what the hit is compared by: its t, or a little more if it is to lose ties
    var instance = vec2u(0u); // its index and its mask
    var instance_height = 0u; // of the stack when the instance was entered
    var height = 0u;
    var waiting = BVH_EMPTY_QUEUE; // the stack's top entry
    var record = bvh_root.x;
    // A ray that is not a number would meet every box.
    let exponents = max(bitcast<vec3u>(abs(origin)), bitcast<vec3u>(abs(direction)));
    let is_ray = all(exponents < vec3u(0x7f800000u)) & any(direction != vec3f(0.0));
    loop {
        let place = table_place(record * BVH_RECORD_TEXELS);
        let texels = array(
            textureLoad(bvh_records, place, 0),
            textureLoad(bvh_records, place + vec2u(1u, 0u), 0),
            textureLoad(bvh_records, place + vec2u(2u, 0u), 0),
            textureLoad(bvh_records, place + vec2u(3u, 0u), 0),
        );
        let kind = texels[0].w;
        var first = 0u;
        var queue = BVH_EMPTY_QUEUE;
        var is_done = !is_ray;
        if kind < BVH_TRIANGLE {
            let node = bvh_node(texels);
            first = node.first_child;
            queue = bvh_children_met(node, ray, rank);
        } else if kind == BVH_TRIANGLE {
            let triangle = bvh_triangle(texels);
            let crossing = bvh_crossing(triangle, ray);
            let yields = !wants_any & !crossing.is_front & ((instance.y & BACKS_LOSE_TIES) != 0u);
            let own_rank = crossing.t + select(0.0, BVH_TIE_SLACKS * crossing.t_slack, yields);
            let is_earlier = (instance.x < hit.instance) | ((instance.x == hit.instance) & (triangle.row < hit.triangle));
            let wins_tie = (own_rank == rank) & is_earlier & (hit.instance != NO_HIT);
            if crossing.is_inside & (crossing.t > 0.0) & ((own_rank < rank) | wins_tie) {
                let uv = bvh_uv(crossing.weights);
                candidate_t = crossing.t;
                if stops_ray(instance.x, instance.y, triangle.row, uv, crossing.is_front) {
                    hit = RayHit(crossing.t, instance.x, triangle.row, uv, crossing.is_front);
                    rank = own_rank;
                    is_done = wants_any;
                }
            }
        } else {
            let entered = bvh_instance(texels);
            if (entered.mask & mask) != 0u {
                ray = bvh_ray_in_instance(entered, origin, direction);
                instance = vec2u(entered.index, entered.mask);
                instance_height = height + u32(bvh_has_waiting(waiting));
                first = entered.root;
                queue = BVH_EMPTY_QUEUE << 2u;
            }
        }

        if queue != BVH_EMPTY_QUEUE {
            if bvh_has_waiting(waiting) {
                bvh_stack[height] = waiting;
                height++;
            }
        } else {
            if !bvh_has_waiting(waiting) {
                is_done |= height == 0u;
                if height == instance_height {
                    ray = BvhRay(world_ray.origin, ray.direction, world_ray.reciprocal, world_ray.slack);
                }
                height = max(height, 1u) - 1u;
                waiting = bvh_stack[height];
            }
            first = waiting >> BVH_QUEUE_BITS;
            queue = waiting & ((1u << BVH_QUEUE_BITS) - 1u);
        }
        record = first + (queue & 3u);
        waiting = (first << BVH_QUEUE_BITS) | (queue >> 2u);
        if is_done {
            break;
        }
    }
    return hit;
}

fn bvh_has_waiting(entry: u32) -> bool {
    return (entry & ((1u << BVH_QUEUE_BITS) - 1u)) != BVH_EMPTY_QUEUE;
}

fn bvh_node(t: array<vec4u, 4>) -> BvhNode {
    return BvhNode(bitcast<vec3f>(t[0].xyz), t[0].w, bitcast<vec3f>(t[1].xyz), t[1].w, t[2].xyz, t[3].xyz);
}

fn bvh_triangle(t: array<vec4u, 4>) -> BvhTriangle {
    let c = bitcast<vec4f>(t[2]);
    return BvhTriangle(bitcast<vec3f>(t[0].xyz), t[0].w, bitcast<vec3f>(t[1].xyz), t[1].w, c.xyz, c.w, bitcast<vec3f>(t[3].xyz));
}

fn bvh_instance(t: array<vec4u, 4>) -> BvhInstance {
    return BvhInstance(t[0].x, t[0].y, t[0].z, t[0].w, bitcast<vec4f>(t[1]), bitcast<vec4f>(t[2]), bitcast<vec4f>(t[3]));
}
