// KHR_materials_unlit: the colour, whatever the light. It counts as emission, so that the parts still add up.

fn shade(surface: Surface) -> Shaded {
    let inputs = read_inputs(surface);
    var shaded = described(inputs);
    shaded.emission = inputs.color + inputs.settings.emissive;
    shaded.openness = 1.0;
    shaded.normal = surface.normal;
    return shaded;
}
