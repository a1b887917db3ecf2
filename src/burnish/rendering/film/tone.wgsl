// From scene-linear light to display values.

#include "wgsl/math.wgsl"

// Khronos PBR Neutral: base colours stay as they are up to 0.8, and highlights fade to white.
fn tone_neutral(light: vec3f) -> vec3f {
    let knee = 0.8 - 0.04;
    let darkest = -max3(-light);
    let lowered = light - select(0.04, darkest - 6.25 * darkest * darkest, darkest < 0.08);
    let peak = max(max3(lowered), knee);
    let new_peak = 1.0 - (1.0 - knee) * (1.0 - knee) / (peak + 1.0 - 2.0 * knee);
    return mix(vec3f(new_peak), lowered * (new_peak / peak), 1.0 / (0.15 * (peak - new_peak) + 1.0));
}

// Troy Sobotka's AgX, with Benjamin Wrensch's polynomial for its curve.
fn tone_agx(light: vec3f) -> vec3f {
    let inset = mat3x3f(0.8424791, 0.0423282, 0.0423757, 0.0784336, 0.8784686, 0.0784336, 0.0792237, 0.0791661, 0.879143);
    let outset = mat3x3f(1.196879, -0.0528969, -0.0529716, -0.0980209, 1.1519031, -0.0980435, -0.0990297, -0.0989612, 1.1510737);
    let x = saturate((log2(max(inset * light, vec3f(1e-10))) + 12.47393) / 16.5);
    let curved = (((((15.5 * x - 40.14) * x + 31.96) * x - 6.868) * x + 0.4298) * x + 0.1191) * x - 0.00232;
    return pow(max(outset * curved, vec3f(1e-10)), vec3f(2.2));
}

// Stephen Hill's fit of the ACES reference and sRGB output transforms.
fn tone_aces(light: vec3f) -> vec3f {
    let into = mat3x3f(0.59719, 0.076, 0.0284, 0.35458, 0.90834, 0.13383, 0.04823, 0.01566, 0.83777);
    let back = mat3x3f(1.60475, -0.10208, -0.00327, -0.53108, 1.10813, -0.07276, -0.07367, -0.00605, 1.07602);
    let x = into * light;
    return back * ((x * (x + 0.0245786) - 0.000090537) / (x * (0.983729 * x + 0.432951) + 0.238081));
}

fn encoded_srgb(display: vec3f) -> vec3f {
    return select(1.055 * pow(display, vec3f(1.0 / 2.4)) - 0.055, 12.92 * display, display <= vec3f(0.0031308));
}
