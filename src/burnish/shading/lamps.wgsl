// Lamps, area lights and hemisphere lights. lighting.py declares the structs.

#include "wgsl/math.wgsl"

@group(1) var<uniform> lamp_set: LampSet;
@group(1) var<uniform> area_lamps: array<AreaLamp, MAX_LAMPS>;

struct Arriving {
    toward: vec3f,
    irradiance: vec3f,  // on a surface that faces the lamp
}

// A few lamps are counted at compile time, so that their loop is unrolled.
fn lamp_count() -> u32 {
    return select(LAMPS_COUNTED, select(lamp_set.count, FIXED_LAMPS, FIXED_LAMPS > 0u), HAS_MANY_LAMPS);
}

fn area_count() -> u32 {
    return select(lamp_set.area_count, FIXED_AREAS, FIXED_AREAS > 0u);
}

// As `source_count`. A constant lets the loop over sources be unrolled.
fn shaded_source_count() -> u32 {
    return select(source_count(), SOURCES_COUNTED, HAS_COUNTED_SOURCES);
}

// KHR_lights_punctual: the inverse square, a smooth end at the range, and a smooth edge to the cone.
fn arriving_from(lamp: Lamp, position: vec3f) -> Arriving {
    let is_directional = lamp.inverse_range < 0.0;
    let offset = select(lamp.position - position, -lamp.direction, is_directional);
    // The floor keeps a lamp that lies on a surface finite.
    let distance_squared = max(dot(offset, offset), 1e-20);
    let toward = offset * inverseSqrt(distance_squared);
    let reach = select(distance_squared * lamp.inverse_range * lamp.inverse_range, 0.0, is_directional);
    let cone = saturate(-dot(toward, lamp.direction) * lamp.cone_scale + lamp.cone_offset);
    return Arriving(toward, lamp.color * (saturate(1.0 - reach * reach) * cone * cone / distance_squared));
}

// From `position` to the corners of an area light, counter-clockwise as the light sees them.
fn corners_of(lamp: AreaLamp, position: vec3f) -> mat4x3f {
    let centre = lamp.centre - position;
    return mat4x3f(centre - lamp.across - lamp.up, centre - lamp.across + lamp.up, centre + lamp.across + lamp.up, centre + lamp.across - lamp.up);
}

// Its radiance toward `position`, which is 0 behind it.
fn radiance_toward(lamp: AreaLamp, position: vec3f) -> vec3f {
    let facing = cross(normalize(lamp.across), normalize(lamp.up));
    return select(vec3f(0.0), lamp.radiance, dot(position - lamp.centre, facing) > 0.0);
}

// What a white matte surface shows of the hemisphere lights.
fn hemisphere_light(position: vec3f, normal: vec3f) -> vec3f {
    let up = 0.5 * normal.y + 0.5;
    var unlit_by_main = 1.0;
    if LAMPS_COUNTED > 0u {
        unlit_by_main -= saturate(dot(normal, arriving_from(lamp_set.main, position).toward));
    }
    return mix(lamp_set.ground, lamp_set.sky, up) + mix(lamp_set.masked_ground, lamp_set.masked_sky, up) * unlit_by_main;
}
