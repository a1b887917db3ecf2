// Rebuild the surface that a ray meets from its triangle's id: the ray gives the place, and its neighbours the gradients.

#include "rendering/gpu_scene/surface.wgsl"
#include "rendering/raster/lenses/beam.wgsl"

// Whether this bin holds lines or points (see ShaderVariant).
#slot const IS_WIDE

struct Hit {
    surface: Surface,
    object: Object,
    depth: f32,
    width: f32,    // of the beam where it meets the surface
    corners: mat3x3f,
}

struct Crossing {
    depth: f32,
    weights: vec3f,
    across: vec3f,  // the change of the weights over one pixel
    down: vec3f,
}

fn cross_triangle(ray: Beam, corners: mat3x3f) -> Crossing {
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
    let depths = ray.forward * mat3x3f(corners[0] - ray.origin, corners[1] - ray.origin, corners[2] - ray.origin);
    let depth = clamp(dot(normal, corners[0] - ray.origin) * per_facing, -max3(-depths), max3(depths));
    let place = (ray.origin - corners[0] + depth * ray.direction) * to_weights;
    let inside = max(vec3f(1.0 - place.x - place.y, place), vec3f(0.0));

    let steps = ray.origin_steps + ray.direction_steps * depth;
    let across = (steps[0] - ray.direction * (dot(normal, steps[0]) * per_facing)) * to_weights;
    let down = (steps[1] - ray.direction * (dot(normal, steps[1]) * per_facing)) * to_weights;
    return Crossing(depth, inside / dot(inside, vec3f(1.0)), weight_step(across), weight_step(down));
}

// The limit keeps the gradients of a sliver finite.
fn weight_step(step: vec2f) -> vec3f {
    let limited = clamp(step, vec2f(-1e4), vec2f(1e4));
    return vec3f(-limited.x - limited.y, limited);
}

// The point of a line, or the point itself, that is nearest to the ray.
fn cross_line(ray: Beam, corners: mat3x3f) -> Crossing {
    let toward = normalize(ray.direction);
    let along = corners[1] - corners[0];
    let sideways = along - toward * dot(along, toward);
    let share = saturate(dot(ray.origin - corners[0], sideways) / max(dot(sideways, sideways), 1e-30));
    let depth = dot(corners[0] + along * share - ray.origin, ray.forward);
    return Crossing(depth, vec3f(1.0 - share, share, 0.0), vec3f(0.0), vec3f(0.0));
}

// `share` is the width of the patch that the hit stands for, in pixels. Only the raster culls back faces.
fn hit_at(beam: Beam, id: u32, share: f32, is_rasterised: bool) -> Hit {
    let triangle = scene_triangle(id);
    let corners = world_corners(triangle);
    var crossing: Crossing;
    if IS_WIDE {
        crossing = cross_line(beam, corners);
    } else {
        crossing = cross_triangle(beam, corners);
    }
    let weights = mat3x3f(crossing.weights, crossing.across * share, crossing.down * share);
    let may_be_back = !IS_WIDE && (is_seen_from_behind(triangle) || !is_rasterised);
    let surface = surface_at(triangle, weights, -normalize(beam.direction), may_be_back);
    let width = length(beam.origin_steps[0] + beam.direction_steps[0] * crossing.depth);
    return Hit(surface, triangle.object, crossing.depth, width, corners);
}
