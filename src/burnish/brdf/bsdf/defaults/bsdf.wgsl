// A model without `bsdf` scatters by its `brdf` alone.

fn bsdf(p: Parameters, l: vec3f, v: vec3f, boundary: Boundary) -> Lobes {
    if l.z > 0.0 {
        return brdf(p, l, v);
    }
    return Lobes();
}
