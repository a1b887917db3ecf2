// What every shading model provides. Directions are unit vectors in the local frame (tangent +X, normal +Z),
// and point away from the surface.
//
//   struct Parameters { … }
//   fn brdf(p: Parameters, l: vec3f, v: vec3f) -> Lobes        per steradian, without the cosine; l.z, v.z > 0
//
// optionally a sampler with its density over the sphere of light directions (a sample may fall under the horizon):
//
//   fn sample(p: Parameters, v: vec3f, u: vec3f) -> vec3f      u is uniform in [0, 1)³
//   fn pdf(p: Parameters, l: vec3f, v: vec3f) -> f32
//
// and optionally single terms, to be printed, plotted and checked:
//
//   fn term_d(p: Parameters, h: vec3f) -> f32                  normals; D (n·h) integrates to 1
//   fn term_g(p: Parameters, l: vec3f, v: vec3f) -> f32        masking and shadowing, without the divisor
//   fn term_f(p: Parameters, v_dot_h: f32) -> vec3f            Fresnel reflectance
//
// A model that transmits, or that has perfectly sharp lobes, adds any of these. The path tracer then calls them in
// place of `brdf`, `sample` and `pdf`. The normal is on the viewer's side, and l.z < 0 lies beyond the surface.
//
//   fn bsdf(p: Parameters, l: vec3f, v: vec3f, boundary: Boundary) -> Lobes            ∫ f |l.z| dl is at most 1
//   fn sample_sphere(p: Parameters, v: vec3f, boundary: Boundary, u: vec3f) -> vec3f   the zero vector is a lost sample
//   fn pdf_sphere(p: Parameters, l: vec3f, v: vec3f, boundary: Boundary) -> f32
//   fn delta_lobes(p: Parameters, v: vec3f, boundary: Boundary) -> DeltaLobes          what `bsdf` leaves out
//   fn transmittance(p: Parameters, v: vec3f, boundary: Boundary) -> vec3f             for the rasteriser's glass
//
// Whoever binds a model that has `data` defines `fn measured_texel(index: u32) -> vec4f`.

#include "wgsl/math.wgsl"
#include "brdf/terms.wgsl"
#include "brdf/boundary.wgsl"
#include "brdf/sampling.wgsl"

struct Lobes {
    diffuse: vec3f,
    specular: vec3f,
}

struct DeltaLobes {
    reflected: vec3f,    // the share of the light from `mirrored(v)`
    transmitted: vec3f,  // the share of the light from `passed_direction(v, boundary)`
    others: f32,         // roughly the albedo of the other lobes, which sets how often they are drawn; 0 if there are none
}

struct BsdfValue {
    lobes: Lobes,
    pdf: f32,
}

// True while the rasteriser integrates an environment, for models whose published form differs there.
var<private> under_environment: bool;

// True while the path tracer gathers light that has a size. `pbr` then shapes its lobes as it does under a rasterised
// environment: the body is Lambertian, and further bounces follow the first (Turquin 2019). Each keeps its albedo.
// Its non-metals and its coat also follow Fresnel's equations, as its glass does, instead of Schlick's curve.
var<private> under_traced_light: bool;
