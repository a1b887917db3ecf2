// KHR_materials_sheen: the "Charlie" distribution (Estevez and Kulla 2017) with Ashikhmin's visibility term.

#include "brdf/pbr/albedo.wgsl"

// A narrower rim is thinner than a pixel, and the fit ends here.
const SHEEN_ROUGHNESS_FLOOR = 0.1;

struct Sheen {
    color: vec3f,
    roughness: f32,
    table: mat2x4f,
}

fn sheen_of(color: vec3f, roughness: f32) -> Sheen {
    let r = max(roughness, SHEEN_ROUGHNESS_FLOOR);
    return Sheen(color, r, fit_sheen_albedo(2.0 * r - 1.0));
}

// Of a white sheen. It passes 1 at grazing angles, which `sheen_lobe` divides out.
fn sheen_albedo(sheen: Sheen, cosine: f32) -> f32 {
    return max(octic(sheen.table, 2.0 * sheen.roughness / (cosine + sheen.roughness) - 1.0) / sheen.roughness, 0.0);
}

// `most` is the greater of the albedos toward l and v.
fn sheen_lobe(sheen: Sheen, l: vec3f, v: vec3f, h: vec3f, most: f32) -> vec3f {
    let exponent = 1.0 / (sheen.roughness * sheen.roughness);
    let d = (2.0 + exponent) * pow(max(dot(h.xy, h.xy), 1e-12), 0.5 * exponent) / (2.0 * PI);
    return sheen.color * d / (4.0 * (l.z + v.z - l.z * v.z) * max(most, 1.0));
}
