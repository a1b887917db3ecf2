// For renders without annotations.

fn mark_covered(slot: u32, texel: vec2i, instance: u32) {}
