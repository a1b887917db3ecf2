const DRAWS = 64u;
fn drawn_direction(response: Response, index: u32) -> vec3f {
    return sample(response.parameters, response.v, vec3f(hammersley(index, DRAWS), fract(f32(index) * 0.618034)));
}
fn drawn_density(response: Response, l: vec3f) -> f32 {
    return pdf(response.parameters, l, response.v);
}
