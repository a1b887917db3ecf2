// Microfacet terms. A `v_` term includes the divisor 4 (n·l)(n·v); a `g_` term does not.

#include "wgsl/math.wgsl"

// Keeps a highlight wider than float32 can resolve, and a lamp's reflection finite.
const ROUGHNESS_FLOOR = 0.04;

fn alpha_from_roughness(roughness: f32) -> f32 {
    let floored = max(roughness, ROUGHNESS_FLOOR);
    return floored * floored;
}

// Walter et al. 2007. The squared sine comes from the tangential components, which stays exact near the peak.
fn d_ggx(h: vec3f, alpha: f32) -> f32 {
    let k = alpha / (dot(h.xy, h.xy) + alpha * alpha * h.z * h.z);
    return k * k / PI;
}

// Heitz 2014: height-correlated masking and shadowing for GGX.
fn v_smith_correlated(n_dot_l: f32, n_dot_v: f32, alpha: f32) -> f32 {
    let a2 = alpha * alpha;
    return 0.5 / (n_dot_l * sqrt(a2 + (1.0 - a2) * n_dot_v * n_dot_v) + n_dot_v * sqrt(a2 + (1.0 - a2) * n_dot_l * n_dot_l));
}

// Schlick 1994.
fn f_schlick(f0: vec3f, v_dot_h: f32) -> vec3f {
    let m = saturate(1.0 - v_dot_h);
    return f0 + (1.0 - f0) * (m * m * m * m * m);
}
