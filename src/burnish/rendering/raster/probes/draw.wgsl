// Draws one occluder into a few of the depth maps.

#include "rendering/raster/probes/maps.wgsl"

@group(0) var occluders: texture_2d<u32>;
@group(0) var<storage, read_write> depths: array<atomic<u32>>;

const OVERLAP = 1e-3;  // texels; closes the cracks that rounding leaves between triangles

// Where the edges cross the row at `y`, as (x, depth): the long edge, and whichever short one is there.
fn crossings(top: vec3f, middle: vec3f, bottom: vec3f, y: f32) -> vec4f {
    let start = select(middle, top, y < middle.y);
    let end = select(bottom, middle, y < middle.y);
    let long_edge = mix(top.xz, bottom.xz, saturate((y - top.y) / max(bottom.y - top.y, 1e-12)));
    let short_edge = mix(start.xz, end.xz, saturate((y - start.y) / max(end.y - start.y, 1e-12)));
    return select(vec4f(short_edge, long_edge), vec4f(long_edge, short_edge), long_edge.x < short_edge.x);
}

fn draw(bundle: Bundle, a: vec3f, b: vec3f, c: vec3f, probe: u32, looks_onward: u32, is_drawn: bool) {
    let upper = select(b, a, a.y < b.y);
    let lower = select(a, b, a.y < b.y);
    let top = select(c, upper, upper.y < c.y);
    let bottom = select(lower, c, lower.y < c.y);
    let middle = select(select(upper, c, upper.y < c.y), lower, lower.y < c.y);
    let last = maps.size - 0.5;
    let last_row = select(-1.0, min(bottom.y, last), is_drawn);
    for (var y = max(ceil(top.y - 0.5), 0.0) + 0.5; y <= last_row; y += 1.0) {
        let span = crossings(top, middle, bottom, y);
        let per_texel = 1.0 / max(span.z - span.x, 1e-12);
        let first_x = max(ceil(span.x - OVERLAP - 0.5), 0.0) + 0.5;
        var word = 4u * texel_index(bundle, first_x, y);
        for (var x = first_x; x <= min(span.z + OVERLAP, last); x += 1.0) {
            let depth = mix(span.y, span.w, saturate((x - span.x) * per_texel));
            atomicMax(&depths[word + looks_onward], depth_word(depth, probe));
            atomicMax(&depths[word + 3u - looks_onward], depth_word(-depth, probe));
            word += 4u;
        }
    }
}

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    // Neighbouring threads share an occluder, so they have about as much to draw.
    let threads = (maps.count + MAPS_A_THREAD - 1u) / MAPS_A_THREAD;
    let index = thread_index(thread) / threads;
    if index >= maps.occluders {
        return;
    }
    let occluder = load_occluder(3u * index);
    let a = occluder.a - maps.centre;
    let b = occluder.b - maps.centre;
    let c = occluder.c - maps.centre;
    let normal = normalize_or(cross((b - a) / maps.radius, (c - a) / maps.radius), vec3f(0.0));
    // A see-through face is in its share of the maps. Faces in one plane agree on which, and layers do not.
    let phase = dot(normal, vec3f(3.1, 5.7, 7.3) + a * (40.0 / maps.radius));
    for (var map = thread_index(thread) % threads; map < maps.count; map += threads) {
        let bundle = bundle_of(map, table_texel(rays, map));
        let is_drawn = occluder.opacity >= 1.0 || fract(phase + f32(map) * 0.618034) < occluder.opacity;
        let looks_onward = u32(dot(normal, bundle.frame[2]) > 0.0);
        let corners = mat3x3f(projected(bundle, a), projected(bundle, b), projected(bundle, c));
        draw(bundle, corners[0], corners[1], corners[2], occluder.probe, looks_onward, is_drawn);
    }
}
