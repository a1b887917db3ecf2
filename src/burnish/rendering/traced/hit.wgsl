// The surface at a ray's hit. Its vectors are on the side that the ray came from, even if the material has one side.

#include "rendering/gpu_scene/surface.wgsl"

// Maps are read at their finest: the samples of a pixel filter them.
fn surface_at_hit(instance: u32, triangle: u32, uv: vec2f, view: vec3f) -> Surface {
    let weights = mat3x3f(vec3f(1.0 - uv.x - uv.y, uv), vec3f(0.0), vec3f(0.0));
    var surface = surface_at(scene_triangle(triangle_id(instance, triangle)), weights, view, true);
    surface.normal = select(surface.face_normal, surface.normal, dot(surface.normal, surface.face_normal) > 0.0);
    return surface;
}

fn corners_of(surface: Surface) -> mat3x3f {
    return world_corners(scene_triangle(triangle_id(surface.instance, surface.triangle)));
}

// `first` is the first texel of a map of emitters/maps.py.
fn color_map_at_hit(first: u32, instance: u32, triangle: u32, uv: vec2f) -> vec3f {
    let map = load_color_map(first);
    let vertices = scene_triangle(triangle_id(instance, triangle)).vertices;
    let has_second = map.uv_set == 1u;
    let corners = mat3x2f(scene_vertex(vertices.x, has_second).uv1, scene_vertex(vertices.y, has_second).uv1, scene_vertex(vertices.z, has_second).uv1);
    return read_color_map(map, corners * vec3f(1.0 - uv.x - uv.y, uv));
}
