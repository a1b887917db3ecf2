// The functions of lookup.wgsl, where no light has a map.

fn mapped_visibility(surface: Surface, light: u32) -> f32 {
    return 1.0;
}

fn source_of_sun(sun: u32) -> u32 {
    return 0u;
}
