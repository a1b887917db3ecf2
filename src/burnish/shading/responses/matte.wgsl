// Lambert under an environment needs only the irradiance.

#include "shading/frame.wgsl"

fn environment_response(surface: Surface, response: Response, surroundings: Surroundings, occlusion: f32) -> Ambient {
    let normal = response.frame[2];
    let albedo = response.parameters.albedo;
    var light = blocked_diffuse(surroundings, environment_diffuse(normal)) * reaching_bump(surface, normal, albedo, occlusion);
    for (var index = 0u; index < shaded_source_count(); index++) {
        let source = environment_source(index);
        let visible = source_visibility(surroundings, index) * in_front(surface, source.direction);
        light += source.irradiance * (body_cosine(surface, normal, source.direction, source.radius) * visible / PI);
    }
    return Ambient(Lobes(albedo * light, vec3f(0.0)), Gloss());
}
