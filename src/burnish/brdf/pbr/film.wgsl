// KHR_materials_iridescence: interference in a thin film (Belcour and Barla 2017).

#include "brdf/terms.wgsl"

struct Film {
    strength: f32,
    ior: f32,
    thickness: f32,  // nanometres
}

fn film_of(strength: f32, ior: f32, thickness: f32) -> Film {
    // A film with no thickness is air, so that it leaves the base as it is.
    return Film(strength, mix(1.0, ior, smoothstep(0.0, 0.03, thickness)), thickness);
}

// (n − 1) / (n + 1) between the film and a base of reflectance `f0`. Its sign is the reflection's phase.
fn film_inner_amplitude(film: Film, f0: vec3f) -> vec3f {
    let outer = (film.ior - 1.0) / (film.ior + 1.0);
    let base = sqrt(clamp(f0, vec3f(0.0), vec3f(0.9999)));
    return (base - outer) / (1.0 - base * outer);
}

// The reflectance at normal incidence where all reflections are in phase, which no thickness exceeds.
fn film_peak_f0(film: Film, f0: vec3f) -> vec3f {
    let outer = (film.ior - 1.0) / (film.ior + 1.0);
    let inner = abs(film_inner_amplitude(film, f0));
    let peak = (outer + inner) / (1.0 + outer * inner);
    return peak * peak;
}

// The Fourier transform of the eye's response, as the paper fits it with Gaussians, in linear sRGB.
fn film_sensitivity(path_difference: f32, shift: vec3f) -> vec3f {
    let phase = 2.0 * PI * path_difference * 1e-3;
    let spread = vec3f(4.3278e-3, 9.3046e-3, 6.6121e-3);
    var xyz = vec3f(0.84659, 1.00022, 1.00112) * cos(vec3f(1.6810, 1.7953, 2.2084) * phase + shift)
        * exp(-phase * phase * spread);
    xyz.x += 0.15387 * cos(2.2399 * phase + shift.x) * exp(-phase * phase * 4.5282e-3);
    return mat3x3f(3.2404542, -0.969266, 0.0556434, -1.5371385, 1.8760108, -0.2040259, -0.4985314, 0.041556, 1.0572252)
        * xyz;
}

// The reflectance of the film over a base of reflectance `f0`: the mean, and two orders of interference.
fn f_film(film: Film, f0: vec3f, cosine: f32) -> vec3f {
    let cosine_inside = sqrt(saturate(1.0 - (1.0 - cosine * cosine) / (film.ior * film.ior)));
    let outer = (film.ior - 1.0) / (film.ior + 1.0);
    let inner = film_inner_amplitude(film, f0);
    let r12 = f_schlick(vec3f(outer * outer), cosine);
    let r23 = f_schlick(inner * inner, cosine_inside);
    let round_trip = clamp(r12 * r23, vec3f(1e-12), vec3f(0.9999));
    let below = (1.0 - r12) * (1.0 - r12) * r23 / (1.0 - round_trip);
    let path_difference = 2.0 * film.ior * film.thickness * cosine_inside;
    let shift = select(vec3f(PI), vec3f(0.0), inner >= vec3f(0.0)) + PI;
    let interference = sqrt(round_trip) * film_sensitivity(path_difference, shift)
        + round_trip * film_sensitivity(2.0 * path_difference, 2.0 * shift);
    return saturate(r12 + below + 2.0 * (below - (1.0 - r12)) * interference);
}
