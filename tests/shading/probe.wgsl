// Shades a list of points, with no raster in between.

@group(0) var<storage, read> points: array<Point>;
@group(0) var<storage, read_write> results: array<Result>;

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let index = min(thread_index(thread), arrayLength(&points) - 1u);
    let point = points[index];
    var surface: Surface;
    surface.position = point.position;
    surface.view = point.view;
    surface.face_normal = point.normal;
    surface.normal = point.normal;
    surface.tangent = point.tangent;
    surface.bitangent = cross(point.normal, point.tangent) * point.handedness;
    surface.normal_spread = point.spread;
    surface.uv0 = mat3x2f(point.uv0, vec2f(point.footprint, 0.0), vec2f(0.0, point.footprint));
    surface.uv1 = mat3x2f(point.uv1, surface.uv0[1], surface.uv0[2]);
    surface.color = point.color;
    surface.scale = 1.0;
    surface.material = point.material;
    surface.is_front = true;
    let s = shade(surface);
    results[index] = Result(
        s.direct_diffuse, s.direct_specular, s.indirect_diffuse, s.indirect_specular, s.emission, s.opacity,
        s.normal, s.albedo, s.roughness, s.metallic, s.passage.weight, s.passage.direction, s.passage.absorption,
    );
}
