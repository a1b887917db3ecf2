const DRAWS = 256u;
fn drawn_direction(response: Response, index: u32) -> vec3f {
    return sample_cosine(hammersley(index, DRAWS));
}
fn drawn_density(response: Response, l: vec3f) -> f32 {
    return pdf_cosine(l);
}
