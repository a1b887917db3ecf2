// The model as the path tracer meets it, at the boundary that the question names by its place in `BOUNDARIES`.

fn boundary_of(question: Question, p: Parameters) -> Boundary {
    return Boundary(select(model_ior(p), 1.0 / model_ior(p), question.boundary == 2u), question.boundary == 0u);
}

fn bsdf_of(question: Question, p: Parameters, v: vec3f) -> Bsdf {
    return bsdf_prepare(p, v, boundary_of(question, p), vec3f(0.0, 0.0, 1.0));
}
