// The shadow catcher: black, and as opaque as the share of its light that the scene takes away.

#include "rendering/gpu_scene/ground.wgsl"
#include "shading/lamps.wgsl"
#include "shading/rectangle.wgsl"
#include "shading/surroundings.wgsl"

fn shade(surface: Surface) -> Shaded {
    let up = surface.normal;
    let surroundings = surroundings_at(surface);
    let ambient = environment_diffuse(up);
    let hemisphere = hemisphere_light(surface.position, up);
    var open = PI * (ambient + hemisphere);
    var arrived = PI * (blocked_diffuse(surroundings, ambient) + hemisphere);
    for (var index = 0u; index < lamp_count(); index++) {
        let lamp = arriving_from(lamp_set.lamps[index], surface.position);
        let light = lamp.irradiance * saturate(dot(up, lamp.toward));
        open += light;
        arrived += light * lamp_visibility(surroundings, index);
    }
    if HAS_AREA_LAMPS {
        for (var index = 0u; index < area_count(); index++) {
            let lamp = area_lamps[index];
            let form_factor = flux_of(transpose(basis_around(up)) * corners_of(lamp, surface.position)).z;
            let light = radiance_toward(lamp, surface.position) * (PI * form_factor);
            open += light;
            arrived += light * area_visibility(surroundings, index);
        }
    }
    for (var index = 0u; index < shaded_source_count(); index++) {
        let source = environment_source(index);
        let light = source.irradiance * saturate(dot(up, source.direction));
        open += light;
        arrived += light * source_visibility(surroundings, index);
    }
    var shaded: Shaded;
    // The channel that loses most sets the opacity. Under coloured glass the others are given back as a tint.
    let lost = saturate((open - arrived) / max(open, vec3f(1e-30)));
    let grey = saturate(luminance(open - arrived) / max(luminance(open), 1e-30));
    let opacity = mix(grey, max3(lost), glass_color(surroundings));
    shaded.emission = (max3(lost) - lost) * (glass_color(surroundings) / max(opacity, 1e-6));
    shaded.openness = surroundings.open;
    shaded.opacity = opacity * ground_fade(surface.uv0[0]);
    return shaded;
}
