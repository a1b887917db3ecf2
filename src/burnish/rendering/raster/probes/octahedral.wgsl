// Unit vectors as points of a square (Cigolle et al. 2014).

fn octahedral_from_direction(direction: vec3f) -> vec2f {
    let flat = direction.xy / max(dot(abs(direction), vec3f(1.0)), 1e-20);
    return select(flat, (1.0 - abs(flat.yx)) * select(vec2f(-1.0), vec2f(1.0), flat >= vec2f(0.0)), direction.z < 0.0);
}

fn direction_from_octahedral(flat: vec2f) -> vec3f {
    let z = 1.0 - abs(flat.x) - abs(flat.y);
    let fold = max(-z, 0.0);
    return normalize(vec3f(flat + select(vec2f(fold), vec2f(-fold), flat >= vec2f(0.0)), z));
}
