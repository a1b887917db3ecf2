// Fragments of masked and blended surfaces, whose material says how much of each is there.

// shading/opacity.wgsl.
#slot fn opacity_at(surface: Surface) -> f32

struct Fragment {
    @builtin(position) position: vec4f,
    @location(0) clip_depth: f32,
    @location(1) @interpolate(flat) owner: vec3u,  // the triangle's id, its instance, and the view
    @location(2) @interpolate(flat) material: u32,
    @location(3) uvs: vec4f,
    @location(4) opacity: f32,
}

fn fragment_at(triangle: SceneTriangle, vertex: u32) -> Fragment {
    let attributes = scene_vertex(vertex, HAS_EXTRAS);
    var fragment: Fragment;
    fragment.material = triangle.object.material;
    fragment.uvs = vec4f(attributes.uv0, attributes.uv1);
    fragment.opacity = attributes.color.a;
    return fragment;
}

fn fragment_opacity(fragment: Fragment) -> f32 {
    let across = dpdx(fragment.uvs);
    let down = dpdy(fragment.uvs);
    var surface: Surface;
    surface.uv0 = mat3x2f(fragment.uvs.xy, across.xy, down.xy);
    surface.uv1 = mat3x2f(fragment.uvs.zw, across.zw, down.zw);
    surface.color = vec4f(1.0, 1.0, 1.0, fragment.opacity);
    surface.material = fragment.material;
    return opacity_at(surface);
}
