// How a model other than `pbr` answers lamps: through its `brdf` alone.

#include "shading/frame.wgsl"
#include "shading/rectangle.wgsl"

const AREA_CELLS = select(8u, 16u, HIGH_QUALITY);  // along each side of an area light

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

// The light's exact form factor, times the BRDF's mean over a grid of points on it.
fn area_response(surface: Surface, response: Response, corners: mat4x3f) -> Lobes {
    let local = transpose(response.frame) * corners;
    var sum: Lobes;
    var cosines = 1e-30;
    for (var cell = 0u; cell < AREA_CELLS * AREA_CELLS; cell++) {
        let place = (vec2f(vec2u(cell % AREA_CELLS, cell / AREA_CELLS)) + 0.5) / f32(AREA_CELLS);
        let offset = local[0] + (local[1] - local[0]) * place.x + (local[3] - local[0]) * place.y;
        let nearness = length(local[0] + local[2]) / max(length(offset), 1e-30);
        let solid_angle = nearness * nearness * nearness;  // up to a factor that is the same for all cells
        let l = above_horizon(normalize_or(offset, vec3f(0.0, 0.0, 1.0)));
        sum = added(sum, reflected_from(response, l), vec3f(solid_angle));
        cosines += l.z * solid_angle;
    }
    return added(Lobes(), sum, vec3f(PI * flux_of(local).z / cosines));
}

fn hemisphere_response(response: Response, color: vec3f) -> Lobes {
    return Lobes(color, vec3f(0.0));
}
