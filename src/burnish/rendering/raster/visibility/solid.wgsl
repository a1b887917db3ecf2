// Fragments of surfaces that have no holes.

struct Fragment {
    @builtin(position) position: vec4f,
    @location(0) clip_depth: f32,
    @location(1) @interpolate(flat) owner: vec3u,  // the triangle's id, its instance, and the view
}

fn fragment_at(triangle: SceneTriangle, vertex: u32) -> Fragment {
    return Fragment();
}

fn fragment_opacity(fragment: Fragment) -> f32 {
    return 1.0;
}
