// How a model other than `pbr` answers lamps: through its `brdf` alone.

#include "shading/frame.wgsl"

struct Response {
    frame: mat3x3f,
    v: vec3f,
    parameters: Parameters,
}

fn response_of(surface: Surface, inputs: Inputs, normal: vec3f, for_environment: bool) -> Response {
    let frame = shading_frame(surface, normal);
    return Response(frame, above_horizon(surface.view * frame), inputs.parameters);
}

fn emission_left(response: Response) -> f32 {
    return 1.0;
}

// The BRDF with its cosine.
fn reflected_from(response: Response, l: vec3f) -> Lobes {
    let lobes = brdf(response.parameters, above_horizon(l), response.v);
    return Lobes(select(vec3f(0.0), lobes.diffuse * l.z, l.z > 0.0), select(vec3f(0.0), lobes.specular * l.z, l.z > 0.0));
}

fn lamp_response(surface: Surface, response: Response, toward: vec3f) -> Lobes {
    return added(Lobes(), reflected_from(response, toward * response.frame), vec3f(in_front(surface, toward)));
}

fn hemisphere_response(response: Response, color: vec3f) -> Lobes {
    return Lobes(color, vec3f(0.0));
}
