// For the raster's cut-out test. Only the coordinates, colour and material of `surface` are read.

fn opacity_at(surface: Surface) -> f32 {
    return opacity_of(read_inputs(surface));
}
