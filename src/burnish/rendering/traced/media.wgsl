// The solids that a path is inside: a stack of four, the innermost first (after Schmidt and Budge 2002).
//
// A medium is known by its material. Where two overlap, the one entered last fills the space, and the other's surface
// is a false interface there.

#include "rendering/traced/traits.wgsl"

const NO_MEDIUM = 0xffffffffu;

struct Crossing {
    boundary: Boundary,
    ior: f32,  // the surface's own, at the path's wavelength
    is_solid: bool,
    is_false: bool,
}

fn is_in_medium() -> bool {
    return HAS_SOLIDS && path.media.x != NO_MEDIUM;
}

fn medium_ior() -> f32 {
    return select(1.0, path.iors.x, HAS_SOLIDS);
}

// Beer and Lambert's coefficient, for each unit of length. The floor keeps the logarithm of black finite.
fn absorption_of(material: u32) -> vec3f {
    let settings = load_settings(material);
    let depths = -log(max(settings.attenuation_color, vec3f(1e-30)));
    return select(vec3f(0.0), max(depths, vec3f(0.0)) / settings.attenuation_distance, settings.attenuation_distance > 0.0);
}

fn absorption() -> vec3f {
    if is_in_medium() {
        return absorption_of(path.media.x);
    }
    return vec3f(0.0);
}

// A path takes one wavelength when it first meets glass that disperses. Each channel's weight has a mean of 1.
fn dispersed_ior(ior: f32, dispersion: f32) -> f32 {
    let u = pixel_random().z;
    if !is(HAS_WAVELENGTH) {
        let red = saturate(3.0 * u - 1.5);
        let blue = saturate(1.5 - 3.0 * u);
        path.throughput *= 3.0 * vec3f(red, 1.0 - red - blue, blue);
        set_flag(HAS_WAVELENGTH, true);
    }
    return ior_at_wavelength(ior, dispersion, mix(425.0, 675.0, u));
}

fn crossing_at(surface: Surface, inputs: Inputs) -> Crossing {
    var ior = model_ior(inputs.parameters);
    if !(HAS_SOLIDS && CAN_TRANSMIT && traits_of(surface.instance).is_solid) {
        return Crossing(Boundary(ior / medium_ior(), true), ior, false, false);
    }
    if model_dispersion(inputs.parameters) > 0.0 {
        ior = dispersed_ior(ior, model_dispersion(inputs.parameters));
    }
    if !surface.is_front && !is_in_medium() {
        // The path began inside, as that of a camera under water does. Or it has forgotten entering, and
        // has already regained the radiance that leaving gives back.
        enter_medium(surface.material, ior);
        path.throughput *= exp(-absorption() * distance(path.origin, surface.position)) / select(1.0, ior * ior, is(LOST_MEDIA));
    }
    let is_false = !surface.is_front && path.media.x != surface.material && any(path.media.yzw == vec3u(surface.material));
    return Crossing(Boundary(select(path.iors.y, ior, surface.is_front) / path.iors.x, false), ior, true, is_false);
}

fn enter_medium(material: u32, ior: f32) {
    path.flags |= select(0u, LOST_MEDIA, path.media.w != NO_MEDIUM);
    path.media = vec4u(material, path.media.xyz);
    path.iors = vec4f(ior, path.iors.xyz);
}

// A solid may have faces of several materials, so one that was never entered stands for the innermost.
fn leave_medium(material: u32) {
    let is_it = path.media == vec4u(material);
    let moves = vec4(is_it.x, any(is_it.xy), any(is_it.xyz), true) | vec4(!any(is_it));
    path.media = select(path.media, vec4u(path.media.yzw, NO_MEDIUM), moves);
    path.iors = select(path.iors, vec4f(path.iors.yzw, 1.0), moves);
}

fn cross_interface(surface: Surface, crossing: Crossing) {
    if crossing.is_solid && surface.is_front {
        enter_medium(surface.material, crossing.ior);
    } else if crossing.is_solid {
        leave_medium(surface.material);
    }
}

// The absorption on the other side of the surface.
fn absorption_beyond(surface: Surface, crossing: Crossing) -> vec3f {
    let medium = select(path.media.x, select(path.media.y, surface.material, surface.is_front), crossing.is_solid);
    if HAS_SOLIDS && medium != NO_MEDIUM {
        return absorption_of(medium);
    }
    return vec3f(0.0);
}
