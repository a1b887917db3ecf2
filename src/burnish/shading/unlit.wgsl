// KHR_materials_unlit: the colour as it is. It counts as emission, so that the parts still add up.

fn shade(surface: Surface) -> Shaded {
    let inputs = read_inputs(surface);
    var shaded = described(inputs);
    shaded.emission = inputs.color;
    shaded.normal = surface.normal;
    return shaded;
}
