// Constants and small functions that every layer may use.

const PI = 3.14159265358979;

fn luminance(color: vec3f) -> f32 {
    return dot(color, vec3f(0.2126, 0.7152, 0.0722));
}

fn max3(v: vec3f) -> f32 {
    return max(v.x, max(v.y, v.z));
}

// The unit vector along `v`, or `fallback` where `v` has no direction.
fn normalize_or(v: vec3f, fallback: vec3f) -> vec3f {
    let length_squared = dot(v, v);
    return select(fallback, v * inverseSqrt(length_squared), length_squared > 1e-36);
}

// A right-handed orthonormal basis whose third column is `n` (Duff et al. 2017).
fn basis_around(n: vec3f) -> mat3x3f {
    let s = select(-1.0, 1.0, n.z >= 0.0);
    let a = -1.0 / (s + n.z);
    let b = n.x * n.y * a;
    return mat3x3f(vec3f(1.0 + s * n.x * n.x * a, s * b, -s * n.x), vec3f(b, s + n.y * n.y * a, -n.y), n);
}

// Point `index` of a Hammersley set of `count` points in the unit square.
fn hammersley(index: u32, count: u32) -> vec2f {
    return vec2f((f32(index) + 0.5) / f32(count), f32(reverseBits(index)) * 0x1p-32);
}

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
