// Samplers in the local frame, for `u` uniform in [0, 1)². Each `sample_X` gives a light direction, which may
// fall under the horizon, and `pdf_X` is its density over the whole sphere. A `normal_X` gives a microfacet's normal.

#include "brdf/terms.wgsl"

fn on_circle(u: f32) -> vec2f {
    return vec2f(cos(2.0 * PI * u), sin(2.0 * PI * u));
}

// -ln(1 - u), which is exponentially distributed. The floor absorbs a logarithm's rounding near 1.
fn exponential_from(u: f32) -> f32 {
    return max(-log(1.0 - u), 0.0);
}

fn sample_cosine(u: vec2f) -> vec3f {
    return vec3f(sqrt(u.x) * on_circle(u.y), sqrt(1.0 - u.x));
}

fn pdf_cosine(l: vec3f) -> f32 {
    return max(l.z, 0.0) / PI;
}

// A direction with density (exponent + 1)/2π cos^exponent about +Z. The series keeps a narrow lobe's sine exact.
fn cosine_power_direction(exponent: f32, u: vec2f) -> vec3f {
    let t = 2.0 * exponential_from(u.x) / (exponent + 1.0);
    let sine_squared = select(1.0 - exp(-t), t * (1.0 - t * (0.5 - t / 6.0)), t < 0.02);
    return vec3f(sqrt(sine_squared) * on_circle(u.y), exp(-0.5 * t));
}

fn sample_phong(v: vec3f, shininess: f32, u: vec2f) -> vec3f {
    return basis_around(mirrored(v)) * cosine_power_direction(shininess, u);
}

fn pdf_phong(l: vec3f, v: vec3f, shininess: f32) -> f32 {
    return (shininess + 1.0) / (2.0 * PI) * cosine_power(mirrored(v), l, shininess);
}

// Dupuy and Benyoub 2023: the normals that `v` sees are the half vectors to a spherical cap, stretched.
fn normal_ggx_visible(v: vec3f, alpha: vec2f, u: vec2f) -> vec3f {
    let stretched = normalize(vec3f(v.xy * alpha, v.z));
    let drop = u.x * (1.0 + stretched.z);
    let on_cap = vec3f(sqrt(max(drop * (2.0 - drop), 0.0)) * on_circle(u.y), 1.0 - drop);
    let h = on_cap + stretched;
    return normalize_or(vec3f(h.xy * alpha, h.z), vec3f(0.0, 0.0, 1.0));
}

fn sample_ggx_visible(v: vec3f, alpha: vec2f, u: vec2f) -> vec3f {
    return reflect(-v, normal_ggx_visible(v, alpha, u));
}

fn pdf_ggx_visible(l: vec3f, v: vec3f, alpha: vec2f) -> f32 {
    let h = half_vector(l, v);
    let density = d_ggx_anisotropic(h, alpha) / (2.0 * (v.z + length(vec3f(v.xy * alpha, v.z))));
    return select(0.0, density, h.z > 0.0);
}

// The normal that reflects `v` to `l`. A facet that faces away from `v` reflects as its opposite does.
fn upward_half_vector(l: vec3f, v: vec3f) -> vec3f {
    let h = half_vector(l, v);
    return select(-h, h, h.z >= 0.0);
}

// The density of light directions when normals are drawn with density `d` (n·h).
fn pdf_from_distribution(d: f32, h: vec3f, v: vec3f) -> f32 {
    return d * h.z / (4.0 * max(abs(dot(v, h)), COSINE_FLOOR));
}

fn sample_beckmann(v: vec3f, alpha: vec2f, u: vec2f) -> vec3f {
    return reflect(-v, normalize(vec3f(alpha * sqrt(exponential_from(u.x)) * on_circle(u.y), 1.0)));
}

fn pdf_beckmann(l: vec3f, v: vec3f, alpha: vec2f) -> f32 {
    let h = upward_half_vector(l, v);
    return pdf_from_distribution(d_beckmann_anisotropic(h, alpha), h, v);
}

fn sample_blinn(v: vec3f, shininess: f32, u: vec2f) -> vec3f {
    return reflect(-v, cosine_power_direction(shininess + 1.0, u));
}

fn pdf_blinn(l: vec3f, v: vec3f, shininess: f32) -> f32 {
    let h = upward_half_vector(l, v);
    return pdf_from_distribution(d_blinn(h, shininess), h, v);
}

// How often to draw from the specular lobe, given roughly what each lobe reflects. A highlight is far brighter
// than its share of the energy suggests, so neither lobe gets under a quarter unless it is black.
fn specular_chance(diffuse: vec3f, specular: vec3f) -> f32 {
    let share = clamp(max3(specular) / max(max3(diffuse) + max3(specular), 1e-20), 0.25, 0.75);
    return select(0.0, select(1.0, share, max3(diffuse) > 0.0), max3(specular) > 0.0);
}

// `u` with its third number, which lay in a run of `width` from `start`, spread over [0, 1) again.
fn rescaled(u: vec3f, start: f32, width: f32) -> vec3f {
    return vec3f(u.xy, clamp((u.z - start) / max(width, 1e-20), 0.0, 0.99999994));
}

// A reflection that falls under the horizon must not pass for a transmission: the zero vector is a lost sample.
fn lost_if_under(l: vec3f) -> vec3f {
    return select(vec3f(0.0), l, l.z > 0.0);
}
