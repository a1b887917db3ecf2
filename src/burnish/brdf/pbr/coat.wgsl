// KHR_materials_clearcoat: a colourless GGX layer with an index of refraction of 1.5.

#include "brdf/contract.wgsl"
#include "brdf/pbr/albedo.wgsl"

const COAT_F0 = 0.04;

struct Coat {
    strength: f32,
    v: vec3f,
    table: GgxTable,
}

fn coat_of(strength: f32, roughness: f32, v: vec3f) -> Coat {
    return Coat(strength, v, ggx_table(roughness));
}

fn coat_albedo(coat: Coat, cosine: f32) -> f32 {
    let albedo = ggx_albedo(coat.table, cosine);
    return coat.strength * saturate(COAT_F0 * (1.0 - albedo.loss) + (1.0 - COAT_F0) * albedo.edge);
}

// The coat's own reflection, given the value of its distribution of normals.
fn coat_lobe(coat: Coat, l: vec3f, distribution: f32) -> vec3f {
    let fresnel = f_schlick(vec3f(COAT_F0), 0.5 * length(l + coat.v));
    return fresnel * (coat.strength * distribution * v_smith_correlated(l.z, coat.v.z, coat.table.alpha));
}

// What is left for the layers below. Taking the greater of the two albedos is reciprocal and never gains energy.
fn under_coat(coat: Coat, n_dot_l: f32) -> f32 {
    return 1.0 - max(coat_albedo(coat, n_dot_l), coat_albedo(coat, coat.v.z));
}
