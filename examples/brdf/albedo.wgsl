//! A flat colour: the renderer's cosine is divided out again.

struct Parameters {
    albedo: vec3f, // = 0.5, 0.06, 0.03 in [0, 1]: The fraction of light that is reflected.
}

fn brdf(p: Parameters, l: vec3f, v: vec3f) -> Lobes {
    return Lobes(p.albedo / (PI * l.z), vec3f(0.0));
}
