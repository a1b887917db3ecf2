// Gathers the light at a surface.

#include "shading/frame.wgsl"
#include "shading/lamps.wgsl"
#include "shading/slots.wgsl"
#include "shading/surroundings.wgsl"

fn added(sum: Lobes, lobes: Lobes, light: vec3f) -> Lobes {
    return Lobes(sum.diffuse + lobes.diffuse * light, sum.specular + lobes.specular * light);
}

fn direct_light(surface: Surface, response: Response, surroundings: Surroundings) -> Lobes {
    var sum: Lobes;
    if LAMPS_COUNTED > 0u {
        for (var index = 0u; index < lamp_count(); index++) {
            let lamp = arriving_from(lamp_set.lamps[index], surface.position);
            sum = added(sum, lamp_response(surface, response, lamp.toward), lamp.irradiance * lamp_visibility(surroundings, index));
        }
    }
    if HAS_AREA_LAMPS {
        for (var index = 0u; index < area_count(); index++) {
            let lamp = area_lamps[index];
            let light = radiance_toward(lamp, surface.position) * area_visibility(surroundings, index);
            sum = added(sum, area_response(surface, response, corners_of(lamp, surface.position)), light);
        }
    }
    return sum;
}

fn shade(surface: Surface) -> Shaded {
    let inputs = read_inputs(surface);
    var shaded = described(inputs);
    shaded.normal = mapped_normal(surface, inputs.normal, HAS_NORMAL_MAP);
    let response = response_of(surface, inputs, shaded.normal, false);
    let surroundings = surroundings_at(surface);
    shaded.emission = inputs.settings.emissive * emission_left(response);
    shaded.openness = surroundings.open;
    shaded.passage = passage_of(surface, inputs, response);
    let direct = direct_light(surface, response, surroundings);

    // An occlusion map repeats what the geometry blocks, so only what it adds to that counts.
    let occlusion = select(1.0, min(inputs.occlusion / max(surroundings.open, 1e-3), 1.0), HAS_OCCLUSION_MAP);
    var indirect: Lobes;
    if HAS_ENVIRONMENT {
        let ambient = environment_response(surface, response_of(surface, inputs, shaded.normal, true), surroundings, occlusion);
        indirect = ambient.lobes;
        shaded.gloss = ambient.gloss;
        shaded.gloss.traced_share = traced_share(ambient.gloss.roughness, shaded.metallic) * inputs.settings.is_mirror;
    }
    if HAS_HEMISPHERE {
        let light = hemisphere_light(surface.position, shaded.normal) * inputs.occlusion;
        indirect = added(indirect, hemisphere_response(response, inputs.color), light);
    }
    // Inside a solid, the body was seen on the way in, and reflection has only what does not pass.
    let is_inside = HAS_TRANSMISSION && inputs.settings.thickness > 0.0 && !surface.is_front;
    let outside = select(1.0, 0.0, is_inside);
    let reflecting = select(1.0, f32(max3(shaded.passage.weight) < 1.0), is_inside);
    shaded.direct_diffuse = direct.diffuse * outside;
    shaded.direct_specular = direct.specular * outside;
    shaded.indirect_diffuse = indirect.diffuse * outside;
    shaded.indirect_specular = indirect.specular * reflecting;
    shaded.gloss.traced_share *= outside;
    return shaded;
}
