//! A glossy coat over a matte body, which keeps every law. It is built from the library's terms, and has a sampler.

struct Parameters {
    albedo: vec3f,  // = 0.5, 0.06, 0.03 in [0, 1]: The fraction of light that the body reflects.
    roughness: f32, // = 0.4 in [0.1, 1]: How far the facets tilt.
    f0: f32,        // = 0.04 in [0, 1]: The fraction of light that a facet mirrors head-on.
}

fn term_d(p: Parameters, h: vec3f) -> f32 {
    return d_ggx(h, alpha_from_roughness(p.roughness));
}

fn brdf(p: Parameters, l: vec3f, v: vec3f) -> Lobes {
    let h = half_vector(l, v);
    let f0 = vec3f(p.f0);
    let mirrors = term_d(p, h) * v_smith_correlated(l.z, v.z, alpha_from_roughness(p.roughness));
    let in_and_out = (1.0 - f_schlick(f0, l.z)) * (1.0 - f_schlick(f0, v.z));
    return Lobes(in_and_out * p.albedo / PI, f_schlick(f0, dot(v, h)) * mirrors);
}

fn sample(p: Parameters, v: vec3f, u: vec3f) -> vec3f {
    let alpha = vec2f(alpha_from_roughness(p.roughness));
    return select(sample_cosine(u.xy), sample_ggx_visible(v, alpha, u.xy), u.z < 0.5);
}

fn pdf(p: Parameters, l: vec3f, v: vec3f) -> f32 {
    let alpha = vec2f(alpha_from_roughness(p.roughness));
    return 0.5 * pdf_cosine(l) + 0.5 * pdf_ggx_visible(l, v, alpha);
}
