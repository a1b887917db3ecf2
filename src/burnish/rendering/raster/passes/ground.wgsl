// The shadow catcher: black, and as opaque as the share of its light that the scene takes away.

#include "shading/lamps.wgsl"
#include "shading/surface.wgsl"

const GROUND_FADE = vec2f(0.25, 0.5);  // from its centre, in UV: the shadow ends softly before the ground does

fn shade(surface: Surface) -> Shaded {
    let up = surface.normal;
    let surroundings = surroundings_at(surface);
    let ambient = environment_diffuse(up);
    let hemisphere = hemisphere_light(surface.position, up);
    var open = PI * luminance(ambient + hemisphere);
    var arrived = PI * luminance(blocked_diffuse(surroundings, ambient) + hemisphere);
    for (var index = 0u; index < lamp_count(); index++) {
        let lamp = arriving_from(lamp_set.lamps[index], surface.position);
        let light = luminance(lamp.irradiance) * saturate(dot(up, lamp.toward));
        open += light;
        arrived += light * lamp_visibility(surface, index, lamp.toward);
    }
    for (var index = 0u; index < SOURCE_COUNT; index++) {
        let source = environment_source(index);
        let light = luminance(source.irradiance) * saturate(dot(up, source.direction));
        open += light;
        arrived += light * source_visibility(surroundings, surface, index);
    }
    var shaded: Shaded;
    let fade = 1.0 - smoothstep(GROUND_FADE.x, GROUND_FADE.y, distance(surface.uv0[0], vec2f(0.5)));
    shaded.opacity = saturate((open - arrived) / max(open, 1e-30)) * fade;
    return shaded;
}
