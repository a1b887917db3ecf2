// (D, G, the sampler's density) and F, for the light direction `question.given`.

fn answer_to(question: Question, p: Parameters) -> Answer {
    let l = question.given;
    let v = question.view;
    let h = half_vector(l, v);
    let d = select(0.0, term_d(p, h), h.z > 0.0);
    let g = select(0.0, term_g(p, l, v), l.z > 0.0 && v.z > 0.0);
    let density = select(0.0, pdf(p, l, v), v.z > 0.0);
    return Answer(vec4f(d, g, density, 0.0), vec4f(term_f(p, saturate(dot(v, h))), 0.0));
}
