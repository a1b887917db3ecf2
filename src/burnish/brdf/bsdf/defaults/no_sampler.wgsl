// A model with no sampler is drawn by the cosine and, if it has a highlight, from GGX lobes of three widths.
// If it has a `bsdf`, half of the draws are mirrored to the far side.

const GUESSED_ALPHAS = vec3f(0.015, 0.07, 0.3);
const BEHIND_CHANCE = select(0.0, 0.5, HAS_BSDF);

fn highlight_chance(p: Parameters, v: vec3f) -> f32 {
    let peak = brdf(p, mirrored(v), v);
    return select(0.0, 0.45, HAS_BSDF || max3(peak.specular) > 0.0 || max3(peak.diffuse) > 1.0);
}

fn sample_sphere(p: Parameters, v: vec3f, boundary: Boundary, u: vec3f) -> vec3f {
    let is_behind = u.z < BEHIND_CHANCE;
    let choice = select(rescaled(u, BEHIND_CHANCE, 1.0 - BEHIND_CHANCE), rescaled(u, 0.0, BEHIND_CHANCE), is_behind).z;
    let third = highlight_chance(p, v) / 3.0;
    let alpha = select(select(GUESSED_ALPHAS.z, GUESSED_ALPHAS.y, choice < 2.0 * third), GUESSED_ALPHAS.x, choice < third);
    let l = lost_if_under(select(sample_cosine(u.xy), sample_ggx_visible(v, vec2f(alpha), u.xy), choice < 3.0 * third));
    return select(l, flipped(l), is_behind);
}

fn pdf_sphere(p: Parameters, l: vec3f, v: vec3f, boundary: Boundary) -> f32 {
    let above = vec3f(l.xy, abs(l.z));
    let glossy = pdf_ggx_visible(above, v, GUESSED_ALPHAS.xx) + pdf_ggx_visible(above, v, GUESSED_ALPHAS.yy)
        + pdf_ggx_visible(above, v, GUESSED_ALPHAS.zz);
    return mix(pdf_cosine(above), glossy / 3.0, highlight_chance(p, v)) * select(BEHIND_CHANCE, 1.0 - BEHIND_CHANCE, l.z > 0.0);
}
