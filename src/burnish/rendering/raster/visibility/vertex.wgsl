// The vertex stage of every raster pass. It pulls its own vertices, so one draw covers any number of meshes.

#include "rendering/gpu_scene/scene.wgsl"
#include "rendering/raster/lenses/beam.wgsl"

// solid.wgsl or cut.wgsl, which define `Fragment` too.
#slot fn fragment_at(triangle: SceneTriangle, vertex: u32) -> Fragment
// How many pieces a line is drawn in, each by a draw of its own. A lens that distorts needs several to bend it.
#slot const LINE_PIECES

const POINT_RADIUS = 1.5;  // in pixels
const LINE_RADIUS = 0.75;

struct Corner {
    clip: vec4f,
    vertex: u32,
}

fn triangle_corner(triangle: SceneTriangle, corner: u32, slot: u32) -> Corner {
    // A mirroring transform turns the winding round; swapping two corners turns it back.
    let second = select(1u, 2u, object_is_mirrored(triangle.object));
    let vertex = select(select(triangle.vertices.z, triangle.vertices.y, corner == second), triangle.vertices.x, corner == 0u);
    return Corner(batch_views[slot].clip_from_world * vec4f(world_position(triangle.object, vertex), 1.0), vertex);
}

// Moves `end` along its line to the near plane, if it lies before it.
fn clipped_end(end: vec4f, other: vec4f) -> vec4f {
    let past = end.z - end.w;
    return select(end, mix(end, other, 1.001 * past / (past - other.z + other.w)), past > 0.0 && other.z < other.w);
}

// A corner of the screen-facing quad that stands for a line or a point.
fn wide_corner(triangle: SceneTriangle, corner: u32, slot: u32, piece: u32) -> Corner {
    let first = world_position(triangle.object, triangle.vertices.x);
    let step = (world_position(triangle.object, triangle.vertices.y) - first) / f32(LINE_PIECES);
    let start = clip_position(slot, first + f32(piece) * step);
    let end = clip_position(slot, first + f32(piece + 1u) * step);
    let a = clipped_end(start, end);
    let b = clipped_end(end, start);
    let m = batch_views[slot].clip_per_pixel;
    let span = b.xy / b.w - a.xy / a.w;
    let in_pixels = vec2f(m.w * span.x - m.z * span.y, m.x * span.y - m.y * span.x) * sign(m.x * m.w - m.y * m.z);
    let along = normalize_or(vec3f(in_pixels, 0.0), vec3f(1.0, 0.0, 0.0)).xy;
    let quad_corner = corner + (triangle.index & 1u);
    let is_end = quad_corner >= 2u;
    let offset = select(-along, along, is_end) + vec2f(-along.y, along.x) * select(-1.0, 1.0, (quad_corner & 1u) == 1u);
    let radius = select(LINE_RADIUS, POINT_RADIUS, triangle.vertices.x == triangle.vertices.y);
    let clip = select(a, b, is_end);
    let moved = clip.xy + mat2x2f(m.xy, m.zw) * offset * (radius * clip.w);
    return Corner(vec4f(moved, clip.zw), select(triangle.vertices.x, triangle.vertices.y, is_end));
}

@vertex
fn place_corner(@builtin(vertex_index) index: u32, @builtin(instance_index) draw: u32) -> Fragment {
    let view = draw / LINE_PIECES;
    let id = index / 3u;
    let triangle = scene_triangle(id);
    var corner: Corner;
    if IS_WIDE {
        corner = wide_corner(triangle, index - 3u * id, view_slot(view), draw % LINE_PIECES);
    } else {
        corner = triangle_corner(triangle, index - 3u * id, view_slot(view));
    }
    var fragment = fragment_at(triangle, corner.vertex);
    fragment.position = select(vec4f(2.0, 2.0, 2.0, 1.0), corner.clip, triangle.exists);
    fragment.clip_depth = corner.clip.z;
    fragment.owner = vec3u(id, triangle.instance | select(0u, ONE_SIDED, triangle.one_sided), view);
    return fragment;
}
