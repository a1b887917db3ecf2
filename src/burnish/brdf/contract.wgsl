// What every shading model provides. Directions are unit vectors in the local frame (tangent +X, normal +Z),
// and point away from the surface.
//
//   struct Parameters { … }
//   fn brdf(p: Parameters, l: vec3f, v: vec3f) -> Lobes        per steradian, without the cosine; l.z, v.z > 0
//
// and optionally a sampler with its density over the sphere of light directions:
//
//   fn sample(p: Parameters, v: vec3f, u: vec3f) -> vec3f      u is uniform in [0, 1)³
//   fn pdf(p: Parameters, l: vec3f, v: vec3f) -> f32

#include "wgsl/math.wgsl"
#include "brdf/terms.wgsl"

struct Lobes {
    diffuse: vec3f,
    specular: vec3f,
}
