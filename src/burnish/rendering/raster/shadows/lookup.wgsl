// Read the shadow maps that maps.py drew.

#include "shading/surface.wgsl"

// Set by maps.py: whether any light has a cube of six maps, and whether any has a map for each cluster of objects.
#slot const HAS_CUBE_MAPS
#slot const HAS_CLUSTER_MAPS

@group(1) var<uniform> shadow_set: ShadowSet;
@group(1) var shadow_atlas: texture_depth_2d;
@group(1) var shadow_sampler: sampler_comparison;

// In texels. The filter reaches this far, so a surface must be left by as much to clear its own slope.
const FILTER_REACH = 2.2;
const DEPTH_SLACK = 0.35;

fn cube_face(offset: vec3f) -> u32 {
    let reach = abs(offset);
    let along_y_or_z = select(4u + u32(offset.z < 0.0), 2u + u32(offset.y < 0.0), reach.y >= reach.z);
    return select(along_y_or_z, u32(offset.x < 0.0), reach.x >= max(reach.y, reach.z));
}

// Four bilinear comparisons make a smooth tent, three texels wide.
fn filtered_shadow(place: vec2f, depth: f32) -> f32 {
    let low = (place - 0.5) * shadow_set.texel;
    let high = (place + 0.5) * shadow_set.texel;
    return 0.25 * (textureSampleCompareLevel(shadow_atlas, shadow_sampler, low, depth)
        + textureSampleCompareLevel(shadow_atlas, shadow_sampler, vec2f(high.x, low.y), depth)
        + textureSampleCompareLevel(shadow_atlas, shadow_sampler, vec2f(low.x, high.y), depth)
        + textureSampleCompareLevel(shadow_atlas, shadow_sampler, high, depth));
}

// The first of a light's maps that holds a point well inside it. Each shows all that casts a shadow there.
fn cluster_face(position: vec3f, light: u32) -> u32 {
    var chosen = 0u;
    for (var face = shadow_set.casters[light].clusters; face > 0u; face--) {
        let map = shadow_set.faces[6u * light + face - 1u];
        let clip = map.clip_from_world * vec4f(position, 1.0);
        let limit = clip.w * (1.0 - (FILTER_REACH + DEPTH_SLACK + 1.0) / map.place.z);
        chosen = select(chosen, face - 1u, all(abs(clip.xy) < vec2f(limit)));
    }
    return chosen;
}

// A light whose number is a constant has constant faces too, which spares a software driver a gather.
fn mapped_visibility(surface: Surface, light: u32) -> f32 {
    let caster = shadow_set.casters[light];
    let to_light = caster.light.xyz - surface.position * caster.light.w;
    let toward = normalize_or(to_light, surface.face_normal);
    var first = 6u * light;
    if HAS_CLUSTER_MAPS {
        first += cluster_face(surface.smooth_position, light);
    }
    let texel = shadow_set.faces[first].texel * length(to_light);
    let facing = dot(surface.face_normal, toward);
    let lift = FILTER_REACH * sqrt(saturate(1.0 - facing * facing)) + DEPTH_SLACK;
    let side = select(1.0, -1.0, facing < 0.0 && IS_TRANSLUCENT);
    let position = surface.smooth_position + (surface.face_normal * (side * lift) + toward * DEPTH_SLACK) * texel;

    let chosen = first + select(0u, cube_face(position - caster.light.xyz), HAS_CUBE_MAPS && caster.is_cube != 0u);
    let clip = shadow_set.faces[chosen].clip_from_world * vec4f(position, 1.0);
    let ndc = clip.xyz / clip.w;
    let place = shadow_set.faces[chosen].place;
    let is_mapped = clip.w > 0.0 && all(abs(ndc.xy) < vec2f(1.0 - 2.0 / place.z));
    return select(1.0, filtered_shadow(place.xy + ndc.xy * place.zw, saturate(ndc.z)), is_mapped);
}

// The source of the environment that a sun's map belongs to.
fn source_of_sun(sun: u32) -> u32 {
    return shadow_set.sun_sources[sun];
}
