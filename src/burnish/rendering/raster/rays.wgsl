// How much of a candidate hit is there. A scene pays only for the kinds of face that it has (see rays.py).

fn opacity_along_rays(instance: u32, instance_mask: u32, triangle: u32, uv: vec2f, is_front: bool) -> f32 {
    if SCENE_HAS_TWINS && is_back_of_twin(instance, instance_mask, triangle, is_front) {
        return 0.0;
    }
    if SCENE_HAS_ALPHA && (instance_mask & MASK_HAS_ALPHA) != 0u {
        return opacity_of_hit(instance, triangle, uv);
    }
    return 1.0;
}
