//! Metallic/roughness Cook-Torrance that keeps its energy, with glTF's optional layers.
//! formula: f = D\,V\,F + F_{ms}\,\frac{(1 - E_l)(1 - E_v)}{\pi\,(1 - \bar{E})} + (1 - \mathrm{metallic})\,\frac{\mathrm{base\_color}}{\pi}\,\frac{T_l\,T_v}{\bar{T}}

#include "brdf/pbr/base.wgsl"
#include "brdf/pbr/coat.wgsl"

struct Parameters {
    base_color: vec3f,          // = 0.8 in [0, 1]: The colour of a non-metal's body, or of a metal's reflection.
    metallic: f32,              // = 0 in [0, 1]: 0 for a non-metal, 1 for a metal.
    specular_color: vec3f,      // = 1 in [0, 100]: Tints a non-metal's reflection at normal incidence.
    roughness: f32,             // = 0.5 in [0, 1]: 0 is a mirror. Values under 0.04 act as 0.04.
    specular: f32,              // = 1 in [0, 1]: The strength of a non-metal's reflection; 0 is purely matte.
    ior: f32,                   // = 1.5 in [0, 1000]: The index of refraction; 1.5 reflects 4%.
    clearcoat: f32,             // = 0 in [0, 1]: The strength of a clear layer on top.
    clearcoat_roughness: f32,   // = 0 in [0, 1]: The roughness of that layer.
    sheen_color: vec3f,         // = 0 in [0, 1]: The colour of a cloth-like rim.
    sheen_roughness: f32,       // = 0 in [0, 1]: How far that rim spreads.
    anisotropy: f32,            // = 0 in [0, 1]: Stretches the highlight along the tangent.
    anisotropy_rotation: f32,   // = 0 in [-360, 360]: Turns that stretch, in degrees.
    iridescence: f32,           // = 0 in [0, 1]: The strength of a thin film's colours.
    iridescence_ior: f32,       // = 1.3 in [1, 10]: The film's index of refraction.
    iridescence_thickness: f32, // = 400 in [0, 100000]: The film's thickness in nanometres.
    iridescence_thickness_min: f32, // = 100 in [0, 100000] unswept: The thickness where its map is 0.
    transmission: f32,          // = 0 in [0, 1]: The share of the body's light that passes through.
}

fn brdf(p: Parameters, l: vec3f, v: vec3f) -> Lobes {
    let lobes = evaluate_base(prepare_base(p, v), l);
    if p.clearcoat > 0.0 {
        let coat = coat_of(p.clearcoat, p.clearcoat_roughness, v);
        let left = under_coat(coat, l.z);
        return Lobes(lobes.diffuse * left, lobes.specular * left + coat_lobe(coat, l, d_ggx(half_vector(l, v), coat.table.alpha)));
    }
    return lobes;
}

fn term_d(p: Parameters, h: vec3f) -> f32 {
    let base = prepare_base(p, h);
    return d_ggx_anisotropic(along_stretch(base, h), base.alpha);
}

fn term_g(p: Parameters, l: vec3f, v: vec3f) -> f32 {
    let base = prepare_base(p, v);
    return 4.0 * l.z * v.z * v_smith_correlated_anisotropic(along_stretch(base, l), along_stretch(base, v), base.alpha);
}

fn term_f(p: Parameters, v_dot_h: f32) -> vec3f {
    return base_fresnel(prepare_base(p, vec3f(0.0, 0.0, 1.0)), v_dot_h);
}

// How often to draw from the coat's lobe, and from the base's. The cosine gets the rest.
fn chances(p: Parameters, base: Base) -> vec2f {
    let reflector = base_reflector(base);
    let broad = base.body + base.sheen.color + reflector.regained * base.toward_view.loss;
    let coat = 0.25 * p.clearcoat;
    return vec2f(coat, (1.0 - coat) * specular_chance(broad, single_bounce_albedo(reflector, base.toward_view)));
}

fn sample(p: Parameters, v: vec3f, u: vec3f) -> vec3f {
    let base = prepare_base(p, v);
    let chance = chances(p, base);
    let off_coat = sample_ggx_visible(v, vec2f(alpha_from_roughness(p.clearcoat_roughness)), u.xy);
    let off_base = from_stretch(base, sample_ggx_visible(along_stretch(base, v), base.alpha, u.xy));
    return select(select(sample_cosine(u.xy), off_base, u.z < chance.x + chance.y), off_coat, u.z < chance.x);
}

fn pdf(p: Parameters, l: vec3f, v: vec3f) -> f32 {
    let base = prepare_base(p, v);
    let chance = chances(p, base);
    let off_coat = pdf_ggx_visible(l, v, vec2f(alpha_from_roughness(p.clearcoat_roughness)));
    let off_base = pdf_ggx_visible(along_stretch(base, l), along_stretch(base, v), base.alpha);
    return chance.x * off_coat + chance.y * off_base + (1.0 - chance.x - chance.y) * pdf_cosine(l);
}
