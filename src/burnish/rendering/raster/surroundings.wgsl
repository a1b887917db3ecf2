// The slots of shading/surroundings.wgsl, answered by shadow maps and probes together.

#include "shading/surface.wgsl"

// shadows/lookup.wgsl or shadows/none.wgsl. The first LAMP_MAPS lights are lamps, and SUN_MAPS suns follow them.
#slot fn mapped_visibility(surface: Surface, light: u32) -> f32
#slot fn source_of_sun(sun: u32) -> u32

// probes/lookup.wgsl or probes/none.wgsl. Both define `Probed`, with at least `open` and `tint`.
#slot fn probed_at(surface: Surface) -> Probed
#slot fn probed_source(probed: Probed, index: u32) -> f32
#slot fn probed_area(probed: Probed, index: u32) -> f32
#slot fn probed_diffuse(probed: Probed, in_the_open: vec3f) -> vec3f
#slot fn probed_reflection(probed: Probed, direction: vec3f, roughness: f32, in_the_open: vec3f) -> vec3f

// A shadow map's bias lets a sun through the seams of a room. Where the probes see next to no sky, it cannot arrive.
const SEALED = 0.004;

struct Surroundings {
    open: f32,
    probed: Probed,
    suns: vec4f,
}

var<private> lamp_shadows: array<f32, LAMP_MAPS + 1u>;  // the last stands for lamps without a map

// Each map is read once, before the loops over lights, so that lights without one cost nothing.
fn surroundings_at(surface: Surface) -> Surroundings {
    let probed = probed_at(surface);
    lamp_shadows[LAMP_MAPS] = 1.0;
    if LAMP_MAPS > 0u {
        for (var lamp = 0u; lamp < LAMP_MAPS; lamp++) {
            lamp_shadows[lamp] = mapped_visibility(surface, lamp);
        }
    }
    var suns = vec4f(1.0);
    if SUN_MAPS > 0u {
        for (var sun = 0u; sun < SUN_MAPS; sun++) {
            suns[sun] = mapped_visibility(surface, LAMP_MAPS + sun);
        }
    }
    return Surroundings(probed.open, probed, suns);
}

fn lamp_visibility(surroundings: Surroundings, index: u32) -> vec3f {
    return select(vec3f(1.0), surroundings.probed.tint, index < LAMP_MAPS) * lamp_shadows[min(index, LAMP_MAPS)];
}

fn area_visibility(surroundings: Surroundings, index: u32) -> vec3f {
    return select(vec3f(1.0), surroundings.probed.tint * probed_area(surroundings.probed, index), area_lamps[index].casts_shadows != 0u);
}

fn source_visibility(surroundings: Surroundings, index: u32) -> vec3f {
    var visible = probed_source(surroundings.probed, index);
    if SUN_MAPS > 0u {
        let reachable = saturate(max(visible, surroundings.open) / SEALED);
        for (var sun = 0u; sun < SUN_MAPS; sun++) {
            visible = select(visible, surroundings.suns[sun] * reachable, source_of_sun(sun) == index);
        }
    }
    return surroundings.probed.tint * visible;
}

fn blocked_diffuse(surroundings: Surroundings, in_the_open: vec3f) -> vec3f {
    return probed_diffuse(surroundings.probed, in_the_open);
}

fn blocked_reflection(surroundings: Surroundings, direction: vec3f, roughness: f32, in_the_open: vec3f) -> vec3f {
    return probed_reflection(surroundings.probed, direction, roughness, in_the_open);
}

fn glass_color(surroundings: Surroundings) -> f32 {
    let tint = surroundings.probed.tint;
    return saturate(20.0 * (max3(tint) + max3(-tint)));
}
