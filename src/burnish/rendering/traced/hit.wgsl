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

// Only a mesh that has a second UV set may be asked for it.
fn uv_of_hit(instance: u32, triangle: u32, uv: vec2f, uv_set: u32) -> vec2f {
    let vertices = scene_triangle(triangle_id(instance, triangle)).vertices;
    let has_second = uv_set == 1u;
    let corners = mat3x2f(scene_vertex(vertices.x, has_second).uv1, scene_vertex(vertices.y, has_second).uv1, scene_vertex(vertices.z, has_second).uv1);
    return corners * vec3f(1.0 - uv.x - uv.y, uv);
}
