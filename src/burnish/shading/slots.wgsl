// What `shade` needs from other parts, and the choices for each. shaders.py picks the model's; the pass picks the rest.

#include "shading/surface.wgsl"

// The model, through a `Response` that it defines: responses/pbr.wgsl or responses/any.wgsl.
#slot fn response_of(surface: Surface, inputs: Inputs, normal: vec3f, for_environment: bool) -> Response
#slot fn emission_left(response: Response) -> f32
#slot fn lamp_response(surface: Surface, response: Response, toward: vec3f) -> Lobes
#slot fn area_response(surface: Surface, response: Response, corners: mat4x3f) -> Lobes
#slot fn hemisphere_response(response: Response, color: vec3f) -> Lobes

// responses/pbr.wgsl, responses/matte.wgsl or responses/integrated.wgsl.
#slot fn environment_response(surface: Surface, response: Response, surroundings: Surroundings, occlusion: f32) -> Ambient

// responses/opaque.wgsl or responses/transmitting.wgsl.
#slot fn passage_of(surface: Surface, inputs: Inputs, response: Response) -> Passage

// Written by shaders.py: a `Shaded` with the material's data, and no light yet.
#slot fn described(inputs: Inputs) -> Shaded

struct Ambient {
    lobes: Lobes,
    gloss: Gloss,  // part of `lobes.specular`
}

// One ray, blurred among its neighbours, can stand for a lobe up to some roughness. A metal is all reflection, so it is
// worth following further. materials.py has the same limits.
fn traced_share(roughness: f32, metallic: f32) -> f32 {
    let limit = mix(TRACED_DIELECTRIC, TRACED_METAL, metallic);
    return saturate((limit - roughness) / TRACED_FADE);
}
