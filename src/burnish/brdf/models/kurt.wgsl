//! Kurt, Szirmay-Kalos and Křivánek 2010: anisotropic Beckmann microfacets, for brushed metal and satin.
//! formula: f = (1 - F)\,\frac{\mathrm{albedo}}{\pi} + \frac{F\,D}{4\,(v \cdot h)\,V}
//! formula: V = ((n \cdot l)(n \cdot v))^{\mathrm{exponent}} \quad \mathrm{or} \quad \max(n \cdot l,\ n \cdot v)

struct Parameters {
    albedo: vec3f,   // = 0.5 in [0, 1]: The colour of the matte part.
    f0: vec3f,       // = 0.04 in [0, 1]: The reflectance at normal incidence.
    ior: f32,        // = 0 in [0, 10] unswept: An index of refraction that takes the place of f0; 0 leaves f0 in force.
    mx: f32,         // = 0.3 in [0.001, 2] log: The roughness along the tangent.
    my: f32,         // = 0.1 in [0.001, 2] log: The roughness along the bitangent.
    exponent: f32,   // = 0.25 in [0, 1]: With `power`, how much the highlight brightens at grazing angles.
    visibility: u32, // = power in [power, max]: V is ((n·l)(n·v))^exponent, or max(n·l, n·v).
}

const POWER = 0u;

fn term_d(p: Parameters, h: vec3f) -> f32 {
    return d_beckmann_anisotropic(h, vec2f(p.mx, p.my));
}

fn divisor(p: Parameters, l: vec3f, v: vec3f) -> f32 {
    let cosines = max(vec2f(l.z, v.z), vec2f(COSINE_FLOOR));
    let visibility = select(max(cosines.x, cosines.y), pow(cosines.x * cosines.y, p.exponent), p.visibility == POWER);
    return 4.0 * max(dot(v, half_vector(l, v)), COSINE_FLOOR) * visibility;
}

// The G that would give this model in Cook and Torrance's form.
fn term_g(p: Parameters, l: vec3f, v: vec3f) -> f32 {
    return 4.0 * l.z * v.z / divisor(p, l, v);
}

fn term_f(p: Parameters, v_dot_h: f32) -> vec3f {
    return f_schlick(select(p.f0, vec3f(f0_from_ior(p.ior)), p.ior > 0.0), v_dot_h);
}

fn brdf(p: Parameters, l: vec3f, v: vec3f) -> Lobes {
    let h = half_vector(l, v);
    let fresnel = saturate(term_f(p, dot(v, h)));
    return Lobes((1.0 - fresnel) * p.albedo / PI, fresnel * term_d(p, h) / divisor(p, l, v));
}

fn chance(p: Parameters, v: vec3f) -> f32 {
    // The floor keeps the grazing reflection of f0 = 0 sampled.
    return specular_chance((1.0 - term_f(p, 1.0)) * p.albedo, max(term_f(p, v.z), vec3f(0.01)));
}

fn sample(p: Parameters, v: vec3f, u: vec3f) -> vec3f {
    return select(sample_cosine(u.xy), sample_beckmann(v, vec2f(p.mx, p.my), u.xy), u.z < chance(p, v));
}

fn pdf(p: Parameters, l: vec3f, v: vec3f) -> f32 {
    return mix(pdf_cosine(l), pdf_beckmann(l, v, vec2f(p.mx, p.my)), chance(p, v));
}
