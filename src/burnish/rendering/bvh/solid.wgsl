// Fills traversal.wgsl's slot for scenes in which every triangle stops rays, from both sides.

fn stops_ray(instance: u32, instance_mask: u32, triangle: u32, uv: vec2f, is_front: bool) -> bool {
    return true;
}
