// KHR_materials_transmission and KHR_materials_volume: where the light that comes through a surface comes from.

fn passage_of(surface: Surface, inputs: Inputs, response: Response) -> Passage {
    let settings = inputs.settings;
    let ior = model_ior(inputs.parameters);
    let is_thin = settings.thickness <= 0.0;
    let is_leaving = !is_thin && !surface.is_front;
    let boundary = Boundary(select(ior, 1.0 / ior, is_leaving), is_thin);
    let v = above_horizon(surface.view * response.frame);
    let is_trapped = !is_thin && f_exact(v.z, boundary.eta) >= 1.0;

    var passage: Passage;
    passage.weight = select(specular_transmittance(inputs.parameters, v, boundary), vec3f(1.0), is_trapped);
    let bent = response.frame * select(passed_direction(v, boundary), mirrored(v), is_trapped);
    passage.direction = select(bent, -surface.view, is_thin);
    // A tilted microfacet turns a mirrored ray by twice its slope, and a refracted one by the step in the index.
    let bending = select(step_in_index(v.z, passed_direction(v, boundary).z, boundary.eta), 2.0 * saturate(2.0 * ior - 2.0), is_thin);
    let roughness = described(inputs).roughness;
    passage.spread = roughness * roughness * select(bending, 2.0, is_trapped);
    // Beer and Lambert's law. The floor keeps the logarithm finite.
    let per_length = select(0.0, 1.0 / settings.attenuation_distance, settings.attenuation_distance > 0.0);
    let absorption = -log(max(settings.attenuation_color, vec3f(1e-30))) * per_length;
    passage.absorption = select(select(absorption, -absorption, is_leaving), vec3f(0.0), is_thin || is_trapped);
    passage.thickness = select(settings.thickness * surface.scale, 0.0, is_leaving);
    return passage;
}

// The geometric mean of how far a refracted ray turns with the normal, along the plane of incidence and across it.
fn step_in_index(cosine: f32, passed_cosine: f32, eta: f32) -> f32 {
    let across = abs(abs(passed_cosine) - cosine / eta);
    return across * inverseSqrt(max(abs(passed_cosine), 0.2));
}
