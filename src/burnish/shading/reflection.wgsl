// The light of the environment, less its sources, in one GGX lobe.

#include "brdf/sampling.wgsl"

// One read of the prefiltered chain stands for a round lobe. A stretched lobe takes samples.
const LOBE_SAMPLES = select(16u, 48u, HIGH_QUALITY);

// How much of the answer comes from samples. They read a picture without the sources, too blurred for a mirror.
fn sampled_share(alpha: vec2f, is_stretched: bool) -> f32 {
    return select(0.0, smoothstep(0.015, 0.04, alpha.x), is_stretched);
}

// How much of a source is left for its disc light, because `lobe_light` has not seen it.
fn source_share(index: u32, alpha: vec2f, is_stretched: bool) -> f32 {
    return mix(source_weight(index, sqrt(alpha.y)), 1.0, sampled_share(alpha, is_stretched));
}

// A rough lobe leans from the mirror direction toward the normal (Lagarde and de Rousiers 2014).
fn lobe_axis(v: vec3f, alpha: f32) -> vec3f {
    return normalize(mix(vec3f(0.0, 0.0, 1.0), mirrored(v), (1.0 - alpha) * (sqrt(1.0 - alpha) + alpha)));
}

// What an occlusion map leaves of a lobe: a narrow one near the normal escapes a crevice (from the same notes).
fn lobe_occlusion(occlusion: f32, v: vec3f, alpha: f32) -> f32 {
    return select(1.0, saturate(pow(v.z + occlusion, exp2(-16.0 * alpha - 1.0)) - 1.0 + occlusion), HAS_OCCLUSION_MAP);
}

// Filtered importance sampling (Colbert and Křivánek 2007): each sample reads the solid angle that it stands for.
fn sampled_lobe(frame: mat3x3f, v: vec3f, alpha: vec2f) -> vec3f {
    var sum = vec4f(0.0, 0.0, 0.0, 1e-20);
    for (var index = 0u; index < LOBE_SAMPLES; index++) {
        let l = sample_ggx_visible(v, alpha, hammersley(index, LOBE_SAMPLES));
        let weight = max(l.z, 0.0) * v_smith_correlated_anisotropic(vec3f(l.xy, abs(l.z)), v, alpha);
        let solid_angle = 1.0 / max(f32(LOBE_SAMPLES) * pdf_ggx_visible(l, v, alpha), 0.1);
        sum += weight * vec4f(environment_radiance(frame * l, solid_angle), 1.0);
    }
    return sum.rgb / sum.a;
}

// A lobe with its mean radiance. `v` is in `frame`, and `alpha.x` is the greater width.
fn gloss_of(surroundings: Surroundings, albedo: vec3f, frame: mat3x3f, v: vec3f, alpha: vec2f, is_stretched: bool) -> Gloss {
    let mean_alpha = 0.5 * (alpha.x + alpha.y);
    let axis = frame * lobe_axis(v, mean_alpha);
    var light = environment_reflection(axis, sqrt(alpha.y));
    if is_stretched {
        light = mix(light, sampled_lobe(frame, v, alpha), sampled_share(alpha, is_stretched));
    }
    return Gloss(albedo, frame[2], sqrt(alpha.x), 0.0, light, blocked_reflection(surroundings, axis, sqrt(mean_alpha), light));
}
