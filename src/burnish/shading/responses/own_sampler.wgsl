// Where integrated.wgsl looks, for a model that has `sample` and `pdf`.

const DRAWS = select(256u, 1024u, HIGH_QUALITY);

fn drawn_direction(response: Response, alpha: vec2f, u: vec3f) -> vec3f {
    return sample(response.parameters, response.v, u);
}

fn drawn_density(response: Response, alpha: vec2f, l: vec3f) -> f32 {
    return pdf(response.parameters, l, response.v);
}
