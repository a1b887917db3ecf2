// Microfacet terms. A `v_` term includes the divisor 4 (n·l)(n·v); a `g_` term does not.

#include "wgsl/math.wgsl"

// Keeps a highlight wider than float32 can resolve, and a lamp's reflection finite.
const ROUGHNESS_FLOOR = 0.04;

// Keeps a division by a cosine finite at the horizon. It is the cosine of 89.99994°.
const COSINE_FLOOR = 1e-6;

fn alpha_from_roughness(roughness: f32) -> f32 {
    let floored = max(roughness, ROUGHNESS_FLOOR);
    return floored * floored;
}

// Walter et al. 2007: the Blinn exponent whose lobe is as wide as Beckmann's.
fn shininess_from_alpha(alpha: f32) -> f32 {
    return 2.0 / (alpha * alpha) - 2.0;
}

fn f0_from_ior(ior: f32) -> f32 {
    let amplitude = (ior - 1.0) / (ior + 1.0);
    return amplitude * amplitude;
}

fn half_vector(l: vec3f, v: vec3f) -> vec3f {
    return normalize_or(l + v, vec3f(0.0, 0.0, 1.0));
}

// `w`, raised just enough that a division by its cosine is finite.
fn off_horizon(w: vec3f) -> vec3f {
    return vec3f(w.xy, max(w.z, COSINE_FLOOR));
}

// The direction in which a flat mirror sends `v`.
fn mirrored(v: vec3f) -> vec3f {
    return vec3f(-v.xy, v.z);
}

// max(a·b, 0)^exponent for unit vectors. Near the peak the logarithm is a series in the squared sine,
// because a large exponent would magnify the rounding of a cosine that is almost 1.
fn cosine_power(a: vec3f, b: vec3f, exponent: f32) -> f32 {
    let cosine = dot(a, b);
    let across = cross(a, b);
    let z = dot(across, across) / (2.0 - dot(across, across));
    let series = -z * (1.0 + z * z * (1.0 / 3.0 + z * z * (1.0 / 5.0 + z * z / 7.0)));
    let logarithm = select(log(max(cosine, 1e-30)), series, cosine > 0.85);
    return select(0.0, exp(exponent * logarithm), cosine > 0.0);
}

// D: distributions of normals, for h.z > 0.

// Walter et al. 2007. The squared sine comes from the tangential components, which stays exact near the peak.
fn d_ggx(h: vec3f, alpha: f32) -> f32 {
    let k = alpha / (dot(h.xy, h.xy) + alpha * alpha * h.z * h.z);
    return k * k / PI;
}

// Burley 2012. `alpha` is the width along the tangent and along the bitangent.
fn d_ggx_anisotropic(h: vec3f, alpha: vec2f) -> f32 {
    let stretched = vec3f(h.xy / alpha, h.z);
    let k = dot(stretched, stretched);
    return 1.0 / (PI * alpha.x * alpha.y * k * k);
}

// Beckmann and Spizzichino 1963: Gaussian slopes.
fn d_beckmann_anisotropic(h: vec3f, alpha: vec2f) -> f32 {
    let cosine = max(h.z, COSINE_FLOOR);
    let slope = h.xy / (alpha * cosine);
    let squared = cosine * cosine;
    return exp(-dot(slope, slope)) / (PI * alpha.x * alpha.y * squared * squared);
}

fn d_beckmann(h: vec3f, alpha: f32) -> f32 {
    return d_beckmann_anisotropic(h, vec2f(alpha));
}

// Blinn 1977, normalised.
fn d_blinn(h: vec3f, shininess: f32) -> f32 {
    return (shininess + 2.0) / (2.0 * PI) * cosine_power(h, vec3f(0.0, 0.0, 1.0), shininess);
}

// G: masking and shadowing.

// Smith's Λ, the area of microfacets that face away from `w` over the area that `w` sees (Heitz 2014).
fn lambda_ggx(w: vec3f, alpha: vec2f) -> f32 {
    return 0.5 * (length(vec3f(w.xy * alpha, w.z)) / max(w.z, COSINE_FLOOR) - 1.0);
}

// The complementary error function is formula 7.1.26 of Abramowitz and Stegun, good to 1.5e-7.
fn lambda_beckmann(w: vec3f, alpha: vec2f) -> f32 {
    let a = max(w.z, COSINE_FLOOR) / max(length(w.xy * alpha), COSINE_FLOOR);
    let t = 1.0 / (1.0 + 0.3275911 * a);
    let scaled_erfc = t * (0.254829592 + t * (-0.284496736 + t * (1.421413741 + t * (-1.453152027 + t * 1.061405429))));
    return 0.5 * exp(-a * a) * (1.0 / (a * sqrt(PI)) - scaled_erfc);
}

// Smith 1967, with masking and shadowing taken as independent.
fn g_smith(lambda_l: f32, lambda_v: f32) -> f32 {
    return 1.0 / ((1.0 + lambda_l) * (1.0 + lambda_v));
}

// Heitz 2014: a high point that is seen is more likely to be lit.
fn g_smith_correlated(lambda_l: f32, lambda_v: f32) -> f32 {
    return 1.0 / (1.0 + lambda_l + lambda_v);
}

// Schlick's fit to Smith's term. Karis 2013 takes k = (roughness + 1)²/8 for lamps, and α/2 for environments.
fn g_schlick_ggx(n_dot_l: f32, n_dot_v: f32, k: f32) -> f32 {
    return n_dot_l * n_dot_v / ((n_dot_l * (1.0 - k) + k) * (n_dot_v * (1.0 - k) + k));
}

// Torrance and Sparrow 1967: symmetric grooves.
fn g_v_cavity(n_dot_l: f32, n_dot_v: f32, n_dot_h: f32, v_dot_h: f32) -> f32 {
    return min(1.0, 2.0 * n_dot_h * min(n_dot_l, n_dot_v) / max(v_dot_h, COSINE_FLOOR));
}

// Kelemen and Szirmay-Kalos 2001: a smooth stand-in for the grooves.
fn g_kelemen(n_dot_l: f32, n_dot_v: f32, v_dot_h: f32) -> f32 {
    return n_dot_l * n_dot_v / max(v_dot_h * v_dot_h, COSINE_FLOOR * COSINE_FLOOR);
}

// What is implied by leaving out both G and the divisor's cosines.
fn g_implicit(n_dot_l: f32, n_dot_v: f32) -> f32 {
    return n_dot_l * n_dot_v;
}

// Turns a `g_` term into its `v_` term.
fn v_from_g(g: f32, n_dot_l: f32, n_dot_v: f32) -> f32 {
    return g / (4.0 * max(n_dot_l, COSINE_FLOOR) * max(n_dot_v, COSINE_FLOOR));
}

// Heitz 2014: height-correlated masking and shadowing for GGX.
fn v_smith_correlated(n_dot_l: f32, n_dot_v: f32, alpha: f32) -> f32 {
    let a2 = alpha * alpha;
    return 0.5 / (n_dot_l * sqrt(a2 + (1.0 - a2) * n_dot_v * n_dot_v) + n_dot_v * sqrt(a2 + (1.0 - a2) * n_dot_l * n_dot_l));
}

fn v_smith_correlated_anisotropic(l: vec3f, v: vec3f, alpha: vec2f) -> f32 {
    return 0.5 / (l.z * length(vec3f(v.xy * alpha, v.z)) + v.z * length(vec3f(l.xy * alpha, l.z)));
}

// F: Fresnel reflectance.

// Schlick 1994.
fn f_schlick(f0: vec3f, v_dot_h: f32) -> vec3f {
    let m = saturate(1.0 - v_dot_h);
    return f0 + (1.0 - f0) * (m * m * m * m * m);
}

// Fresnel's equations for unpolarised light, at the dielectric that reflects `f0` head-on.
// They are written in 1/ior, which stays finite for f0 = 1.
fn f_dielectric(f0: vec3f, v_dot_h: f32) -> vec3f {
    let inverse_ior = (1.0 - sqrt(f0)) / (1.0 + sqrt(f0));
    let incident = clamp(v_dot_h, COSINE_FLOOR, 1.0);
    let refracted = sqrt(1.0 - inverse_ior * inverse_ior * (1.0 - incident * incident));
    let s = (inverse_ior * incident - refracted) / (inverse_ior * incident + refracted);
    let p = (incident - inverse_ior * refracted) / (incident + inverse_ior * refracted);
    return 0.5 * (s * s + p * p);
}

// The cosine of the refracted ray, by Snell's law, or 0 past the critical angle. `eta` is the relative index.
fn refracted_cosine(cosine: f32, eta: f32) -> f32 {
    return sqrt(max((eta - 1.0) * (eta + 1.0) + cosine * cosine, 0.0)) / eta;
}

// Fresnel's equations by the relative index, from either side. Past the critical angle they give 1.
fn f_exact(cosine: f32, eta: f32) -> f32 {
    let incident = clamp(cosine, COSINE_FLOOR, 1.0);
    let refracted = refracted_cosine(incident, eta);
    let s = (incident - eta * refracted) / (incident + eta * refracted);
    let p = (eta * incident - refracted) / (eta * incident + refracted);
    return select(1.0, 0.5 * (s * s + p * p), refracted > 0.0);
}
