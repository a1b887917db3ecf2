// The surface at a point of a triangle. Every integrator shades what this gives.

#include "rendering/gpu_scene/scene.wgsl"
#include "shading/surface.wgsl"

// Whether the meshes of this bin have vertex colours or a second UV set (see ShaderVariant).
#slot const HAS_EXTRAS

// By the winding in the world. Edges of about unit length keep the product in range at any scale.
fn winding_normal(corners: mat3x3f, fallback: vec3f) -> vec3f {
    let shrink = 1.0 / max(max3(max(abs(corners[1] - corners[0]), abs(corners[2] - corners[0]))), 1e-30);
    return normalize_or(cross((corners[1] - corners[0]) * shrink, (corners[2] - corners[0]) * shrink), fallback);
}

// Normals go through the cofactors of the transform, which need no inverse.
fn world_normals(object: Object, normals: mat3x3f) -> mat3x3f {
    let m = object_shape(object);
    let cofactors = mat3x3f(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1])) * select(1.0, -1.0, object_is_mirrored(object));
    let none = vec3f(0.0);
    return mat3x3f(normalize_or(normals[0] * cofactors, none), normalize_or(normals[1] * cofactors, none), normalize_or(normals[2] * cofactors, none));
}

// Hanika 2021: off the flat triangle and above each corner's tangent plane, so that facets cast no shadow steps.
fn lifted_position(position: vec3f, corners: mat3x3f, normals: mat3x3f, weights: vec3f) -> vec3f {
    let heights = vec3f(dot(position - corners[0], normals[0]), dot(position - corners[1], normals[1]), dot(position - corners[2], normals[2]));
    return position - normals * (weights * min(heights, vec3f(0.0)));
}

// The columns of `weights` are the barycentrics and their change across a pixel in x and in y; zeros read maps at
// their finest. `view` is the unit vector toward the viewer. Unless `may_be_back`, the front is taken to be seen.
fn surface_at(triangle: SceneTriangle, weights: mat3x3f, view: vec3f, may_be_back: bool) -> Surface {
    let object = triangle.object;
    let corners = world_corners(triangle);
    let a = scene_vertex(triangle.vertices.x, HAS_EXTRAS);
    let b = scene_vertex(triangle.vertices.y, HAS_EXTRAS);
    let c = scene_vertex(triangle.vertices.z, HAS_EXTRAS);
    let mirror = select(1.0, -1.0, object_is_mirrored(object));
    let winding = winding_normal(corners, view);

    var s: Surface;
    s.position = corners * weights[0];
    s.view = view;
    s.face_normal = winding * select(-1.0, 1.0, dot(winding, view) >= 0.0);
    s.is_front = !may_be_back || dot(winding, view) * mirror >= 0.0;
    let side = select(-1.0, 1.0, s.is_front);
    let normals = world_normals(object, mat3x3f(a.normal, b.normal, c.normal)) * select(side, 0.0, object.is_flat);
    let turning = normals * weights;
    s.normal = normalize_or(turning[0], s.face_normal);
    s.normal_spread = min(dot(turning[1], turning[1]) + dot(turning[2], turning[2]), 1.0);
    s.smooth_position = lifted_position(s.position, corners, normals, weights[0]);

    let along = (mat3x3f(a.tangent.xyz, b.tangent.xyz, c.tangent.xyz) * weights[0]) * object_shape(object) * side;
    s.tangent = normalize_or(along - s.normal * dot(s.normal, along), basis_around(s.normal)[0]);
    s.bitangent = cross(s.normal, s.tangent) * (select(1.0, -1.0, a.tangent.w < 0.0) * mirror * side);
    s.uv0 = mat3x2f(a.uv0, b.uv0, c.uv0) * weights;
    s.uv1 = mat3x2f(a.uv1, b.uv1, c.uv1) * weights;
    s.color = select(vec4f(1.0), mat3x4f(a.color, b.color, c.color) * weights[0], HAS_EXTRAS);
    // A slab one mesh unit thick is this thick in the world, however unevenly the object is scaled.
    s.scale = length(object_shape(object) * s.face_normal) * object_scale(object);
    s.material = object.material;
    s.instance = triangle.instance;
    s.triangle = triangle.index;
    s.weights = weights[0];
    return s;
}
