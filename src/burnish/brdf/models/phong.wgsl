//! Phong 1975: a highlight round the mirror direction. The classic form is not reciprocal.
//! formula: f = \frac{1}{\pi}\left(\mathrm{albedo} + \mathrm{specular}\,\frac{(r \cdot v)^s}{n \cdot l}\right)
//! formula: f_{\mathrm{normalized}} = \frac{\mathrm{albedo}}{\pi} + \mathrm{specular}\,\frac{s + 2}{2\pi}(r \cdot v)^s

struct Parameters {
    albedo: vec3f,    // = 0.7 in [0, 1]: The colour of the matte part.
    specular: vec3f,  // = 0.3 in [0, 1]: The colour of the highlight.
    shininess: f32,   // = 32 in [0.1, 100000] log: The exponent s; a higher one gives a smaller highlight.
    normalized: bool, // = false: Use the reciprocal form, which is bounded when albedo + specular ≤ 1.
}

fn brdf(p: Parameters, l: vec3f, v: vec3f) -> Lobes {
    // The classic form divides out the light's cosine, which Phong applied to the matte part alone.
    let scale = select(1.0 / max(l.z, COSINE_FLOOR), (p.shininess + 2.0) / 2.0, p.normalized);
    return Lobes(p.albedo / PI, p.specular * scale * cosine_power(mirrored(l), v, p.shininess) / PI);
}

fn sample(p: Parameters, v: vec3f, u: vec3f) -> vec3f {
    return select(sample_cosine(u.xy), sample_phong(v, p.shininess, u.xy), u.z < specular_chance(p.albedo, p.specular));
}

fn pdf(p: Parameters, l: vec3f, v: vec3f) -> f32 {
    return mix(pdf_cosine(l), pdf_phong(l, v, p.shininess), specular_chance(p.albedo, p.specular));
}
