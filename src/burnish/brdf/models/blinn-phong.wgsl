//! Blinn 1977: Phong's highlight measured from the half vector, so that it stretches at grazing angles.
//! formula: f = \frac{1}{\pi}\left(\mathrm{albedo} + \mathrm{specular}\,\frac{(n \cdot h)^s}{n \cdot l}\right)
//! formula: f_{\mathrm{normalized}} = \frac{\mathrm{albedo}}{\pi} + \mathrm{specular}\,\frac{(s + 2)(s + 4)}{8\pi(2^{-s/2} + s)}(n \cdot h)^s

struct Parameters {
    albedo: vec3f,    // = 0.7 in [0, 1]: The colour of the matte part.
    specular: vec3f,  // = 0.3 in [0, 1]: The colour of the highlight.
    shininess: f32,   // = 32 in [0.1, 100000] log: The exponent s; a higher one gives a smaller highlight.
    normalized: bool, // = false: Use the reciprocal form, whose highlight reflects `specular` at normal incidence.
}

fn brdf(p: Parameters, l: vec3f, v: vec3f) -> Lobes {
    let s = p.shininess;
    let scale = select(1.0 / max(l.z, COSINE_FLOOR), (s + 2.0) * (s + 4.0) / (8.0 * (exp2(-0.5 * s) + s)), p.normalized);
    return Lobes(p.albedo / PI, p.specular * scale * cosine_power(half_vector(l, v), vec3f(0.0, 0.0, 1.0), s) / PI);
}

fn sample(p: Parameters, v: vec3f, u: vec3f) -> vec3f {
    return select(sample_cosine(u.xy), sample_blinn(v, p.shininess, u.xy), u.z < specular_chance(p.albedo, p.specular));
}

fn pdf(p: Parameters, l: vec3f, v: vec3f) -> f32 {
    return mix(pdf_cosine(l), pdf_blinn(l, v, p.shininess), specular_chance(p.albedo, p.specular));
}
