// What lies on the two sides of a surface, and where that sends the light that crosses it.

#include "brdf/terms.wgsl"

struct Boundary {
    eta: f32,    // the index of refraction beyond the surface, over that on the viewer's side
    thin: bool,  // a wall with no thickness, whose second face undoes the refraction at its first
}

// Stands for the infinite index that glTF writes as 0, and bounds any other so that its square stays finite.
const HIGHEST_IOR = 1e4;

fn finite_ior(ior: f32) -> f32 {
    return select(HIGHEST_IOR, clamp(ior, 1.0 / HIGHEST_IOR, HIGHEST_IOR), ior > 0.0);
}

// KHR_materials_dispersion: Cauchy's equation through `ior` at 587.56 nm, for an Abbe number of 20 / dispersion.
fn ior_at_wavelength(ior: f32, dispersion: f32, nanometres: f32) -> f32 {
    let shift = (ior - 1.0) * dispersion / 20.0 * (523655.0 / (nanometres * nanometres) - 1.5168);
    return max(ior + shift, min(ior, 1.0));
}

// `w` on the other side of the surface.
fn flipped(w: vec3f) -> vec3f {
    return vec3f(w.xy, -w.z);
}

// Snell's law at a facet with normal `h`: the direction that is seen through it from `v`.
fn refracted_direction(v: vec3f, h: vec3f, eta: f32) -> vec3f {
    let cosine = dot(v, h);
    return normalize((cosine * h - v) / eta - refracted_cosine(cosine, eta) * h);
}

// The direction that is seen from `v` through a smooth surface.
fn passed_direction(v: vec3f, boundary: Boundary) -> vec3f {
    return select(refracted_direction(v, vec3f(0.0, 0.0, 1.0), boundary.eta), -v, boundary.thin);
}
