// Any BRDF under an environment, by numerical integration.

fn environment_response(surface: Surface, response: Response, blocking: Blocking, occlusion: f32) -> Lobes {
    under_environment = true;
    var sum: Lobes;
    for (var index = 0u; index < DRAWS; index++) {
        let l = drawn_direction(response, index);
        let solid_angle = 1.0 / max(f32(DRAWS) * drawn_density(response, l), 1e-3);
        let light = blocked_reflection(blocking, response.frame * l, 0.5, environment_radiance(response.frame * l, solid_angle));
        sum = added(sum, reflected_from(response, l), light * solid_angle * occlusion);
    }
    for (var index = 0u; index < SOURCE_COUNT; index++) {
        let source = environment_source(index);
        sum = added(sum, lamp_response(surface, response, source.direction), source.irradiance * source_visibility(blocking, surface, index));
    }
    under_environment = false;
    return sum;
}
