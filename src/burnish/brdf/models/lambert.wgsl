//! A perfectly matte surface, equally bright from every side.
//! formula: f = \frac{\mathrm{albedo}}{\pi}

struct Parameters {
    albedo: vec3f, // = 0.8 in [0, 1]: The fraction of light that is reflected.
}

fn brdf(p: Parameters, l: vec3f, v: vec3f) -> Lobes {
    return Lobes(p.albedo / PI, vec3f(0.0));
}

fn sample(p: Parameters, v: vec3f, u: vec3f) -> vec3f {
    return sample_cosine(u.xy);
}

fn pdf(p: Parameters, l: vec3f, v: vec3f) -> f32 {
    return pdf_cosine(l);
}
