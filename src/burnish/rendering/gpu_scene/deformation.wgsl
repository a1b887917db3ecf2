// Gives a deformed mesh's vertices their positions and normals. geometry/deformation.py does the same on the host.

#include "wgsl/math.wgsl"
#include "wgsl/threads.wgsl"

@group(0) var<storage> positions: array<f32>;
@group(0) var<storage> indices: array<u32>;
@group(0) var<storage> corners: array<u32>; // places in `indices`, sorted by the group of their vertex
@group(0) var<storage> carried: array<CarriedNormal>;
@group(0) var<storage, read_write> vertices: array<vec4u>;

// A triangle whose corner has a smaller sine is a line, and its normal is rounding alone.
const THINNEST = 3e-7;

// Scaled to about 1, so that products stay in range at any scale.
fn edge_between(start: u32, end: u32) -> vec3f {
    let edge = position_of(end) - position_of(start);
    return edge / max(max3(abs(edge)), 1e-37);
}

fn position_of(vertex: u32) -> vec3f {
    return vec3f(positions[3u * vertex], positions[3u * vertex + 1u], positions[3u * vertex + 2u]);
}

fn unit_or(v: vec3f, fallback: vec3f) -> vec3f {
    return select(fallback, normalize_or(v, fallback), dot(v, v) > CANCELLED * CANCELLED);
}

// The mean of the faces at these corners, weighted by their angles there.
fn smooth_normal(first: u32, count: u32) -> vec3f {
    var sum = vec3f(0.0);
    for (var index = first; index < first + count; index++) {
        let corner = corners[index];
        let triangle = corner - corner % 3u;
        let second = edge_between(indices[corner], indices[triangle + (corner + 1u) % 3u]);
        let third = edge_between(indices[corner], indices[triangle + (corner + 2u) % 3u]);
        let face = cross(second, third);
        let area = length(face);
        if area > THINNEST {
            sum += face * ((0.5 * PI - atan(dot(second, third) / area)) / area);
        }
    }
    return unit_or(sum, vec3f(0.0));
}

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let vertex = min(thread_index(thread), arrayLength(&carried) - 1u);
    let own = carried[vertex];
    let normal = smooth_normal(own.first_corner, own.corner_count);
    let along = normalize_or(cross(normal, edge_between(own.edge.x, own.edge.y)), vec3f(0.0));
    let turned = unit_or(mat3x3f(normal, along, cross(normal, along)) * own.in_frame, own.fallback);
    vertices[own.texel] = vec4u(bitcast<vec3u>(position_of(vertex)), pack2x16snorm(octahedral_from_direction(turned)));
}
