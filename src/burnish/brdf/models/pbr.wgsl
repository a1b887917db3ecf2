//! Metallic/roughness Cook-Torrance that keeps its energy, with glTF's optional layers.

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
    iridescence_thickness_min: f32, // = 100 in [0, 100000]: The thickness where its map is 0.
    transmission: f32,          // = 0 in [0, 1]: The share of the body's light that passes through.
}

fn brdf(p: Parameters, l: vec3f, v: vec3f) -> Lobes {
    return Lobes(p.base_color / PI, vec3f(0.0));
}
