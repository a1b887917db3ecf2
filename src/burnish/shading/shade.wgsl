// Gathers the light at a surface. The model answers through a `Response`: responses/pbr.wgsl or responses/any.wgsl.

#include "shading/frame.wgsl"
#include "shading/lamps.wgsl"

fn added(sum: Lobes, lobes: Lobes, light: vec3f) -> Lobes {
    return Lobes(sum.diffuse + lobes.diffuse * light, sum.specular + lobes.specular * light);
}

fn lamp_light(surface: Surface, response: Response) -> Lobes {
    var sum: Lobes;
    for (var index = 0u; index < lamp_count(); index++) {
        let lamp = arriving_from(lamp_set.lamps[index], surface.position);
        let visible = lamp_visibility(surface, index, lamp.toward);
        sum = added(sum, lamp_response(surface, response, lamp.toward), lamp.irradiance * visible);
    }
    return sum;
}

fn shade(surface: Surface) -> Shaded {
    let inputs = read_inputs(surface);
    var shaded = described(inputs);
    shaded.normal = mapped_normal(surface, inputs.normal, HAS_NORMAL_MAP);
    let response = response_of(surface, inputs, shaded.normal, false);
    shaded.emission = inputs.settings.emissive * emission_left(response);
    if LAMPS_COUNTED > 0u {
        let direct = lamp_light(surface, response);
        shaded.direct_diffuse = direct.diffuse;
        shaded.direct_specular = direct.specular;
    }

    let surroundings = surroundings_at(surface);
    // An occlusion map repeats what the geometry blocks, so only what it adds to that counts.
    let occlusion = select(1.0, min(inputs.occlusion / max(surroundings.open, 1e-3), 1.0), HAS_OCCLUSION_MAP);
    var indirect = Lobes(vec3f(0.0), transmitted_light(surface, inputs, response));
    if HAS_ENVIRONMENT {
        let mirroring = response_of(surface, inputs, shaded.normal, true);
        indirect = added(indirect, environment_response(surface, mirroring, surroundings, occlusion), vec3f(1.0));
    }
    if HAS_HEMISPHERE {
        let light = hemisphere_light(surface.position, shaded.normal) * inputs.occlusion;
        indirect = added(indirect, hemisphere_response(response, inputs.color), light);
    }
    shaded.indirect_diffuse = indirect.diffuse;
    shaded.indirect_specular = indirect.specular;
    return shaded;
}
