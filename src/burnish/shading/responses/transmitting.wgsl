// KHR_materials_transmission and KHR_materials_volume. The pass defines `backdrop`.

fn transmitted_light(surface: Surface, inputs: Inputs, response: Response) -> vec3f {
    let settings = inputs.settings;
    let thickness = settings.thickness * surface.scale;
    let inside = normalize_or(refract(-surface.view, response.frame[2], 1.0 / response.ior), -surface.view);
    // A thin wall bends the ray back at once.
    let direction = select(-surface.view, inside, thickness > 0.0);
    let behind = backdrop(surface.position + direction * thickness, direction, refraction_roughness(response));

    // Beer and Lambert's law. The floor keeps 0⁰ out of the power.
    let depths = select(0.0, thickness / settings.attenuation_distance, settings.attenuation_distance > 0.0);
    let unabsorbed = pow(max(settings.attenuation_color, vec3f(1e-30)), vec3f(depths));
    return behind * unabsorbed * response.base.body * (response.base.transmission * base_left(response));
}
