// A dielectric that reflects and transmits: GGX microfacets with Fresnel's exact equations (Walter et al. 2007).
//
// A single bounce loses the light that meets a second facet. Here the lobes are instead defined by following a ray:
// it meets a visible facet, is reflected or refracted, and is mirrored in the surface if it is left heading for the
// wrong side. So no energy is lost at any index, from either side, and no table is needed. The price, as with
// Turquin's 2019 scaling, is that rough glass is not exactly reciprocal.

#include "brdf/contract.wgsl"
#include "brdf/pbr/film.wgsl"

// Transmission narrower than this is a delta lobe. It is well under the α of the roughness floor.
const NARROWEST_TRANSMISSION = 4e-4;

struct Glass {
    v: vec3f,         // in the frame of the anisotropy, like every direction here
    alpha: vec2f,
    boundary: Boundary,
    blur: f32,        // the width of transmission over that of reflection: an index of 1 bends nothing
    f0: vec3f,
    strength: f32,
    film: Film,
    tint: vec3f,      // of the light that crosses
}

fn glass_blur(eta: f32) -> f32 {
    return saturate(2.0 * abs(eta - 1.0));
}

// A solid takes its colour half at each of the two faces that a ray crosses.
fn glass_tint(color: vec3f, boundary: Boundary) -> vec3f {
    return select(sqrt(color), color, boundary.thin);
}

// Fresnel's curve, moved to start at the tinted `f0`. Nothing weakens total internal reflection.
fn glass_fresnel(glass: Glass, v_dot_h: f32) -> vec3f {
    let eta = glass.boundary.eta;
    let exact = f_exact(v_dot_h, eta);
    let head_on = f0_from_ior(eta);
    var fresnel = glass.strength * saturate(glass.f0 + (1.0 - glass.f0) * ((exact - head_on) / (1.0 - head_on)));
    if glass.film.strength > 0.0 {
        let outside = select(v_dot_h, refracted_cosine(v_dot_h, eta), eta < 1.0);
        fresnel = mix(fresnel, f_film(glass.film, glass.f0, outside), glass.film.strength);
    }
    return select(fresnel, vec3f(1.0), exact >= 1.0);
}

// Rays are lifted off the horizon, from z to √((z² + a z) / (1 + a)), so that a highlight fades there as shadowing
// would make it. This is `a`: second order in the lobe's width, so that the lobe hardly moves.
fn glass_lift(glass: Glass, is_reflected: bool) -> f32 {
    let blur = select(glass.blur, 1.0, is_reflected);
    let spread = select(0.5, 1.5, is_reflected || glass.boundary.thin);  // a refracted lobe is the narrower
    return spread * dot(glass.alpha, glass.alpha) * blur * blur;
}

// What the lift from the height `z` multiplies x and y by, in a form that stays exact near the normal.
fn glass_lift_shrink(a: f32, z: f32) -> f32 {
    return sqrt((1.0 + z + a) / ((1.0 + a) * (1.0 + z)));
}

fn glass_direction(glass: Glass, u: vec3f) -> vec3f {
    let v = glass.v;
    let h = normal_ggx_visible(v, glass.alpha, u.xy);
    let is_reflected = u.z < max3(glass_fresnel(glass, dot(v, h)));
    // KHR_materials_transmission: a thin wall transmits the mirror image of a reflection off flatter facets.
    let facet = normalize(vec3f(h.xy * select(glass.blur, 1.0, is_reflected), h.z));
    let w = select(refracted_direction(v, h, glass.boundary.eta), reflect(-v, facet), is_reflected || glass.boundary.thin);
    let a = glass_lift(glass, is_reflected);
    let z = abs(w.z);
    return vec3f(w.xy * glass_lift_shrink(a, z), sqrt(z * (z + a) / (1.0 + a)) * select(-1.0, 1.0, is_reflected));
}

// The colour (rgb) and the number (a) of rays that one facet sends along `w`, per steradian.
fn glass_scattered(glass: Glass, w: vec3f, is_reflected: bool) -> vec4f {
    let v = glass.v;
    let eta = glass.boundary.eta;
    let is_refracted = !is_reflected && !glass.boundary.thin;
    let sum = v + w * select(1.0, eta, is_refracted);
    let squared = max(dot(sum, sum), 1e-20);
    let facet = normalize_or(select(sum, -sum, is_refracted && sum.z < 0.0), vec3f(1.0, 0.0, 0.0));
    let flattening = select(glass.blur, 1.0, is_reflected || is_refracted);
    let h = vec3f(facet.xy / flattening, facet.z);
    let visible = d_ggx_anisotropic(facet, glass.alpha * flattening) * max(dot(v, h), 0.0)
        * 2.0 / (v.z + length(vec3f(v.xy * glass.alpha, v.z)));
    let jacobian = select(0.25 / max(dot(v, facet), COSINE_FLOOR), eta * eta * max(-dot(w, facet), 0.0) / squared, is_refracted);
    let fresnel = glass_fresnel(glass, dot(v, normalize(h)));
    let share = select(vec4f(glass.tint, 1.0) * (1.0 - max3(fresnel)), vec4f(fresnel, max3(fresnel)), is_reflected);
    return select(vec4f(0.0), share * (visible * jacobian), facet.z > 0.0);
}

// The value of rough glass (rgb), and the density of `glass_direction` (a).
fn glass_value(glass: Glass, l: vec3f) -> vec4f {
    let is_reflected = l.z > 0.0;
    let a = glass_lift(glass, is_reflected);
    let lifted = (1.0 + a) * l.z * l.z;
    let z = 2.0 * lifted / (a + sqrt(a * a + 4.0 * lifted));
    let w = vec3f(l.xy / glass_lift_shrink(a, z), z);
    let both_sides = glass_scattered(glass, w, is_reflected) + glass_scattered(glass, flipped(w), is_reflected);
    return both_sides * vec4f(1.0, 1.0, 1.0, abs(l.z)) * (2.0 * (1.0 + a) / (2.0 * z + a));
}
