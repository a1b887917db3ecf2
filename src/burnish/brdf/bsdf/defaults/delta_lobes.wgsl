// A model without `delta_lobes` has none.

fn delta_lobes(p: Parameters, v: vec3f, boundary: Boundary) -> DeltaLobes {
    return DeltaLobes(vec3f(0.0), vec3f(0.0), 1.0);
}
