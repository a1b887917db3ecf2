// The floor's grid of probes (see floor.py).

@group(1) var<uniform> occlusion_scene: OcclusionScene;

fn floor_coordinates(position: vec3f) -> vec2f {
    let point = vec4f(position, 1.0);
    return vec2f(dot(occlusion_scene.floor.across, point), dot(occlusion_scene.floor.along, point));
}

// In nodes. The warp brings the whole plane into a square.
fn floor_grid_place(coordinates: vec2f) -> vec2f {
    let warped = coordinates * inverseSqrt(1.0 + coordinates * coordinates);
    let place = (warped - occlusion_scene.floor.grid_low) * occlusion_scene.floor.grid_scale;
    return max(min(place, vec2f(occlusion_scene.floor.grid_size) - 1.001), vec2f(0.0));
}

fn floor_probe(place: vec2f) -> u32 {
    let node = vec2u(vec2i(place));
    return occlusion_scene.floor.first_probe + node.y * occlusion_scene.floor.grid_size.x + node.x;
}
