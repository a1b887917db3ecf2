//! Cook and Torrance 1982: mirror-like microfacets over a matte base, with each term chosen by name.
//! formula: f = \frac{D\,G\,F}{4\,(n \cdot l)(n \cdot v)} + (1 - F)(1 - \mathrm{metallic})\,\frac{\mathrm{base\_color}}{\pi}

struct Parameters {
    base_color: vec3f, // = 0.8 in [0, 1]: The colour of a non-metal's body, or of a metal's reflection.
    metallic: f32,     // = 0 in [0, 1]: 0 for a non-metal, 1 for a metal.
    roughness: f32,    // = 0.5 in [0, 1]: Its square is α. Values under 0.04 act as 0.04.
    d: u32,            // = ggx in [ggx, beckmann, blinn]: The distribution of normals.
    g: u32,            // = schlick-ggx in [schlick-ggx, smith, smith-correlated, v-cavity, kelemen, implicit]: Masking and shadowing.
    f: u32,            // = schlick in [schlick, exact, none]: Fresnel: Schlick's fit, the exact dielectric, or F0 at every angle.
}

// A choice arrives as its place in the list.
const GGX = 0u;
const BECKMANN = 1u;
const SCHLICK_GGX = 0u;
const SMITH = 1u;
const SMITH_CORRELATED = 2u;
const V_CAVITY = 3u;
const KELEMEN = 4u;
const SCHLICK = 0u;
const EXACT = 1u;

fn term_d(p: Parameters, h: vec3f) -> f32 {
    let alpha = alpha_from_roughness(p.roughness);
    switch p.d {
        case GGX: { return d_ggx(h, alpha); }
        case BECKMANN: { return d_beckmann(h, alpha); }
        default: { return d_blinn(h, shininess_from_alpha(alpha)); }
    }
}

// Smith's terms follow from D. Blinn's D has no closed form, and borrows Beckmann's (Walter et al. 2007).
fn lambda(p: Parameters, w: vec3f) -> f32 {
    let alpha = vec2f(alpha_from_roughness(p.roughness));
    return select(lambda_beckmann(w, alpha), lambda_ggx(w, alpha), p.d == GGX);
}

fn schlick_k(p: Parameters) -> f32 {
    return select((p.roughness + 1.0) * (p.roughness + 1.0) / 8.0, alpha_from_roughness(p.roughness) / 2.0, under_environment);
}

fn term_g(p: Parameters, l: vec3f, v: vec3f) -> f32 {
    let h = half_vector(l, v);
    let lambda_l = lambda(p, l);
    let lambda_v = lambda(p, v);
    switch p.g {
        case SCHLICK_GGX: { return g_schlick_ggx(l.z, v.z, schlick_k(p)); }
        case SMITH: { return g_smith(lambda_l, lambda_v); }
        case SMITH_CORRELATED: { return g_smith_correlated(lambda_l, lambda_v); }
        case V_CAVITY: { return g_v_cavity(l.z, v.z, h.z, dot(v, h)); }
        case KELEMEN: { return g_kelemen(l.z, v.z, dot(v, h)); }
        default: { return g_implicit(l.z, v.z); }
    }
}

fn reflectance(p: Parameters) -> vec3f {
    return mix(vec3f(0.04), p.base_color, p.metallic);
}

fn term_f(p: Parameters, v_dot_h: f32) -> vec3f {
    switch p.f {
        case SCHLICK: { return f_schlick(reflectance(p), v_dot_h); }
        case EXACT: { return f_dielectric(reflectance(p), v_dot_h); }
        default: { return reflectance(p); }
    }
}

fn brdf(p: Parameters, l: vec3f, v: vec3f) -> Lobes {
    let h = half_vector(l, v);
    let fresnel = saturate(term_f(p, dot(v, h)));
    let specular = term_d(p, h) * v_from_g(term_g(p, l, v), l.z, v.z) * fresnel;
    return Lobes((1.0 - fresnel) * (1.0 - p.metallic) * p.base_color / PI, specular);
}

fn chance(p: Parameters, v: vec3f) -> f32 {
    // The floor keeps a black metal's grazing reflection sampled.
    return specular_chance((1.0 - p.metallic) * p.base_color, max(f_schlick(reflectance(p), v.z), vec3f(0.01)));
}

fn sample(p: Parameters, v: vec3f, u: vec3f) -> vec3f {
    if u.z >= chance(p, v) {
        return sample_cosine(u.xy);
    }
    let alpha = alpha_from_roughness(p.roughness);
    switch p.d {
        case GGX: { return sample_ggx_visible(v, vec2f(alpha), u.xy); }
        case BECKMANN: { return sample_beckmann(v, vec2f(alpha), u.xy); }
        default: { return sample_blinn(v, shininess_from_alpha(alpha), u.xy); }
    }
}

fn pdf(p: Parameters, l: vec3f, v: vec3f) -> f32 {
    let h = upward_half_vector(l, v);
    let visible = pdf_ggx_visible(l, v, vec2f(alpha_from_roughness(p.roughness)));
    return mix(pdf_cosine(l), select(pdf_from_distribution(term_d(p, h), h, v), visible, p.d == GGX), chance(p, v));
}
