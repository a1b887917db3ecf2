// A model that scatters by its `brdf` alone is sampled by its `sample`.

fn sample_sphere(p: Parameters, v: vec3f, boundary: Boundary, u: vec3f) -> vec3f {
    return lost_if_under(sample(p, v, u));
}

fn pdf_sphere(p: Parameters, l: vec3f, v: vec3f, boundary: Boundary) -> f32 {
    return select(0.0, pdf(p, l, v), l.z > 0.0);
}
