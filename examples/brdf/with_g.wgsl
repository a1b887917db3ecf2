//! A matte body under tiny mirrors that mask and shadow one another.

struct Parameters {
    albedo: vec3f,  // = 0.5, 0.06, 0.03 in [0, 1]: The fraction of light that the body reflects.
    roughness: f32, // = 0.4 in [0.1, 1]: How far the facets tilt.
    f0: f32,        // = 0.04 in [0, 1]: The fraction of light that a facet mirrors head-on.
}

fn term_d(p: Parameters, h: vec3f) -> f32 {
    let alpha = p.roughness * p.roughness;
    let k = alpha / (h.x * h.x + h.y * h.y + alpha * alpha * h.z * h.z);
    return k * k / PI;
}

fn seen_from(p: Parameters, w: vec3f) -> f32 {
    let alpha = p.roughness * p.roughness;
    return 2.0 * w.z / (w.z + length(vec3f(alpha * w.xy, w.z)));
}

fn term_g(p: Parameters, l: vec3f, v: vec3f) -> f32 {
    return seen_from(p, l) * seen_from(p, v);
}

fn brdf(p: Parameters, l: vec3f, v: vec3f) -> Lobes {
    let h = normalize(l + v);
    let mirrors = term_d(p, h) * term_g(p, l, v) / (4.0 * l.z * v.z);
    return Lobes((1.0 - p.f0) * p.albedo / PI, vec3f(p.f0 * mirrors));
}
