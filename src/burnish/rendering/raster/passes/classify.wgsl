// List the surfaces of each pixel. Samples on one smooth surface make one item, even across triangles.

#include "rendering/raster/passes/layers.wgsl"
#include "rendering/raster/visibility/sample.wgsl"

// visibility/read_buffer.wgsl or read_texture.wgsl, by the rasteriser that drew the samples.
#slot fn visible_at(texel: vec2i) -> vec2u

@group(0) var<storage, read_write> item_counts: array<atomic<u32>>;
@group(0) var<storage, read_write> items: array<vec2u>;
@group(0) var<storage, read_write> pixel_work: array<u32>;

const CREASE = 0.05;  // in pixel widths: the bend that a fold of 6° makes across the samples
const GAP = 4.0;      // in pixel widths: samples further apart in depth are on different surfaces

struct Samples {
    id: u32,
    key: u32,
    ring_ids: vec4u,
    ring_keys: vec4u,
}

fn samples_at(slot: u32, pixel: vec2u) -> Samples {
    let p = vec2i(pixel);
    let lattice = select(p, vec2i(2 * p.x + p.y, 2 * p.y - p.x), IS_ANTI_ALIASED);
    // Outside the scene's outline, this lands on the cell's empty rim.
    let texel = clamp(lattice + batch_views[slot].cell_from_lattice, batch_views[slot].cell_low, batch_views[slot].cell_high);
    let center = visible_at(texel);
    if !IS_ANTI_ALIASED {
        return Samples(center.x, center.y, vec4u(center.x), vec4u(center.y));
    }
    let a = visible_at(texel + vec2i(1, 0));
    let b = visible_at(texel - vec2i(1, 0));
    let c = visible_at(texel + vec2i(0, 1));
    let d = visible_at(texel - vec2i(0, 1));
    return Samples(center.x, center.y, vec4u(a.x, b.x, c.x, d.x), vec4u(a.y, b.y, c.y, d.y));
}

fn sample_bits(center: bool, ring: vec4<bool>) -> u32 {
    let bits = select(vec4u(0u), vec4u(2u, 4u, 8u, 16u), ring);
    return u32(center) | bits.x | bits.y | bits.z | bits.w;
}

// The entry of the first of `samples`.
fn first_of(samples: u32, center: u32, ring: vec4u) -> u32 {
    let outer = select(select(select(ring.w, ring.z, (samples & 8u) != 0u), ring.y, (samples & 4u) != 0u), ring.x, (samples & 2u) != 0u);
    return select(outer, center, (samples & 1u) != 0u);
}

fn depth_per_pixel(slot: u32, depth: f32) -> f32 {
    return dot(batch_views[slot].depth_per_pixel, vec2f(depth, 1.0));
}

// Depth is linear across a plane, so its second difference measures a fold.
fn is_creased(slot: u32, s: Samples) -> bool {
    let center = bitcast<f32>(s.key);
    let rise = bitcast<vec4f>(s.ring_keys) - center;
    let pixel = depth_per_pixel(slot, center);
    let is_folded = abs(rise.xz + rise.yw) > CREASE * (pixel + abs(rise.xz - rise.yw));
    return any(is_folded) && all(abs(rise) < vec4f(GAP * pixel));
}

// Those of `left` that lie on the same surface as the first of them.
fn next_surface(slot: u32, s: Samples, left: u32, joins_triangles: bool) -> u32 {
    let id = first_of(left, s.id, s.ring_ids);
    let key = first_of(left, s.key, s.ring_keys);
    let depth = bitcast<f32>(key);
    let gap = GAP * depth_per_pixel(slot, depth);
    let same_object = sample_bits(((s.key ^ key) & OBJECT_BITS) == 0u, ((s.ring_keys ^ vec4u(key)) & vec4u(OBJECT_BITS)) == vec4u(0u));
    let near = sample_bits(abs(bitcast<f32>(s.key) - depth) < gap, abs(bitcast<vec4f>(s.ring_keys) - depth) < vec4f(gap));
    return left & (sample_bits(s.id == id, s.ring_ids == vec4u(id)) | select(0u, same_object & near, joins_triangles));
}

var<workgroup> group_count: atomic<u32>;
var<workgroup> group_first: u32;

// Room for `count` items. One global atomic for each workgroup also keeps neighbours together in the list.
fn reserve(count: u32, is_leader: bool) -> u32 {
    if is_leader {
        atomicStore(&group_count, 0u);  // wgpu-native does not clear workgroup memory
    }
    workgroupBarrier();
    var place = 0u;
    if count > 0u {
        place = atomicAdd(&group_count, count);
    }
    workgroupBarrier();
    if is_leader {
        group_first = atomicAdd(&item_counts[0], atomicLoad(&group_count));
    }
    workgroupBarrier();
    return group_first + place;
}

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) thread: vec3u, @builtin(local_invocation_index) local: u32) {
    let slot = view_slot(thread.z);
    let pixel = batch_views[slot].rect_start + thread.xy;
    let is_inside = is_in_rect(slot, pixel);
    let index = pixel_index(slot, pixel);
    let s = samples_at(slot, pixel);
    var left = select(0u, sample_bits(s.id != 0u, s.ring_ids != vec4u(0u)), is_inside);
    if IS_LAYERED {
        left = select(0u, left, visible_share(index, left) > SEEN_THROUGH);
    }
    let joins_triangles = !IS_PEELED && !is_creased(slot, s);

    var surfaces = 0u;  // five bits each
    var count = 0u;
    while left != 0u {
        let samples = next_surface(slot, s, left, joins_triangles);
        surfaces |= samples << (SAMPLE_COUNT * count);
        left ^= samples;
        count++;
    }
    var place = reserve(count, local == 0u);
    if is_inside {
        pixel_work[index] = place << COUNT_BITS | count;
    }
    for (; surfaces != 0u; surfaces >>= SAMPLE_COUNT) {
        let samples = surfaces & EVERY_SAMPLE;
        items[place] = packed_work(Work(pixel, slot, samples, first_of(samples, s.id, s.ring_ids)));
        place++;
    }
}
