// Where integrated.wgsl looks, for a model without a sampler: half in the cosine, and a quarter each in a GGX lobe
// as wide as the highlight and in a wider one for its skirt.

const DRAWS = select(256u, 1024u, HIGH_QUALITY);

fn skirt_alpha(alpha: vec2f) -> vec2f {
    return vec2f(min(3.0 * max(alpha.x, alpha.y), 1.0));
}

fn drawn_direction(response: Response, alpha: vec2f, u: vec3f) -> vec3f {
    let glossy = sample_ggx_visible(response.v, select(skirt_alpha(alpha), alpha, u.z < 0.25), u.xy);
    return select(sample_cosine(u.xy), glossy, u.z < 0.5);
}

fn drawn_density(response: Response, alpha: vec2f, l: vec3f) -> f32 {
    let glossy = pdf_ggx_visible(l, response.v, alpha) + pdf_ggx_visible(l, response.v, skirt_alpha(alpha));
    return 0.25 * glossy + 0.5 * pdf_cosine(l);
}
