// Rebuild the surface at a sample from its triangle's id: the ray gives the place, and its neighbours the gradients.

#include "rendering/gpu_scene/scene.wgsl"
#include "rendering/views.wgsl"
#include "shading/surface.wgsl"

struct Hit {
    surface: Surface,
    depth: f32,
    distance: f32,
}

struct Crossing {
    depth: f32,
    weights: vec3f,
    across: vec3f,  // the change of the weights over one pixel
    down: vec3f,
    normal: vec3f,
}

fn cross_triangle(slot: u32, ray: Ray, corners: mat3x3f) -> Crossing {
    // Edges of about unit length keep the products in range at any scale.
    let shrink = 1.0 / max(max3(max(abs(corners[1] - corners[0]), abs(corners[2] - corners[0]))), 1e-30);
    let first = (corners[1] - corners[0]) * shrink;
    let second = (corners[2] - corners[0]) * shrink;
    let normal = cross(first, second);
    let per_area = shrink / max(dot(normal, normal), 1e-20);
    let to_weights = mat2x3f(cross(second, normal) * per_area, cross(normal, first) * per_area);
    let facing = dot(normal, ray.direction);
    let per_facing = 1.0 / select(facing, 1e-20, abs(facing) < 1e-20);

    // The raster snaps corners, so the ray may just miss a triangle seen edge-on: stay within the triangle.
    let forward = -transpose(batch_views[slot].camera_from_world)[2];
    let depths = forward * mat3x3f(corners[0] - ray.origin, corners[1] - ray.origin, corners[2] - ray.origin);
    let depth = clamp(dot(normal, corners[0] - ray.origin) * per_facing, -max3(-depths), max3(depths));
    let place = (ray.origin - corners[0] + depth * ray.direction) * to_weights;
    let inside = max(vec3f(1.0 - place.x - place.y, place), vec3f(0.0));

    let steps = batch_views[slot].ray_origin + batch_views[slot].ray_direction * depth;
    let across = (steps[0] - ray.direction * (dot(normal, steps[0]) * per_facing)) * to_weights;
    let down = (steps[1] - ray.direction * (dot(normal, steps[1]) * per_facing)) * to_weights;
    return Crossing(depth, inside / dot(inside, vec3f(1.0)), weight_step(across), weight_step(down), normalize_or(normal, -forward));
}

// The limit keeps the gradients of a sliver finite.
fn weight_step(step: vec2f) -> vec3f {
    let limited = clamp(step, vec2f(-1e4), vec2f(1e4));
    return vec3f(-limited.x - limited.y, limited);
}

// The point of a line, or the point itself, that is nearest to the ray.
fn cross_line(slot: u32, ray: Ray, corners: mat3x3f) -> Crossing {
    let toward = normalize(ray.direction);
    let along = corners[1] - corners[0];
    let sideways = along - toward * dot(along, toward);
    let share = saturate(dot(ray.origin - corners[0], sideways) / max(dot(sideways, sideways), 1e-30));
    let forward = -transpose(batch_views[slot].camera_from_world)[2];
    let depth = dot(corners[0] + along * share - ray.origin, forward);
    return Crossing(depth, vec3f(1.0 - share, share, 0.0), vec3f(0.0), vec3f(0.0), -toward);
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

// `width` is that of the patch that the hit stands for, in pixels.
fn hit_at(slot: u32, pixel: vec2f, id: u32, width: f32) -> Hit {
    let triangle = scene_triangle(id);
    let object = triangle.object;
    let vertices = triangle.vertices;
    let corners = mat3x3f(world_position(object, vertices.x), world_position(object, vertices.y), world_position(object, vertices.z));
    let a = scene_vertex(vertices.x, HAS_EXTRAS);
    let b = scene_vertex(vertices.y, HAS_EXTRAS);
    let c = scene_vertex(vertices.z, HAS_EXTRAS);
    let ray = ray_through(slot, pixel);
    var crossing: Crossing;
    if IS_WIDE {
        crossing = cross_line(slot, ray, corners);
    } else {
        crossing = cross_triangle(slot, ray, corners);
    }
    let gradients = mat3x3f(crossing.weights, crossing.across * width, crossing.down * width);
    let mirror = select(1.0, -1.0, object_is_mirrored(object));

    var s: Surface;
    s.position = corners * crossing.weights;
    s.view = -normalize(ray.direction);
    s.face_normal = crossing.normal * select(-1.0, 1.0, dot(crossing.normal, s.view) >= 0.0);
    s.is_front = IS_WIDE || !object.double_sided || dot(crossing.normal, s.view) * mirror >= 0.0;
    let side = select(-1.0, 1.0, s.is_front);
    let normals = world_normals(object, mat3x3f(a.normal, b.normal, c.normal)) * select(side, 0.0, object.is_flat);
    let turning = normals * gradients;
    s.normal = normalize_or(turning[0], s.face_normal);
    s.normal_spread = min(dot(turning[1], turning[1]) + dot(turning[2], turning[2]), 1.0);
    s.smooth_position = lifted_position(s.position, corners, normals, crossing.weights);

    let along = (mat3x3f(a.tangent.xyz, b.tangent.xyz, c.tangent.xyz) * crossing.weights) * object_shape(object) * side;
    s.tangent = normalize_or(along - s.normal * dot(s.normal, along), basis_around(s.normal)[0]);
    s.bitangent = cross(s.normal, s.tangent) * (select(1.0, -1.0, a.tangent.w < 0.0) * mirror * side);
    s.uv0 = mat3x2f(a.uv0, b.uv0, c.uv0) * gradients;
    s.uv1 = mat3x2f(a.uv1, b.uv1, c.uv1) * gradients;
    s.color = select(vec4f(1.0), mat3x4f(a.color, b.color, c.color) * crossing.weights, HAS_EXTRAS);
    s.scale = length(vec3f(length(object.row_x.xyz), length(object.row_y.xyz), length(object.row_z.xyz))) / sqrt(3.0);
    s.material = object.material;
    s.object = triangle.object_index;
    s.triangle = triangle.index;
    s.weights = crossing.weights;
    return Hit(s, crossing.depth, crossing.depth * length(ray.direction));
}
