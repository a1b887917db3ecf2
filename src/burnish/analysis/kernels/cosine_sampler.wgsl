// The sampler of a model that has none of its own.

fn sample(p: Parameters, v: vec3f, u: vec3f) -> vec3f {
    return sample_cosine(u.xy);
}

fn pdf(p: Parameters, l: vec3f, v: vec3f) -> f32 {
    return pdf_cosine(l);
}
