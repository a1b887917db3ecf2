//! Lambert's matte surface.

struct Parameters {
    albedo: vec3f, // = 0.5, 0.06, 0.03 in [0, 1]: The fraction of light that is reflected.
}

fn brdf(p: Parameters, l: vec3f, v: vec3f) -> Lobes {
    return Lobes(p.albedo / PI, vec3f(0.0));
}
