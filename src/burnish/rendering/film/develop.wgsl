// Put the background behind a pixel's light, and make the `radiance` and `rgba` passes of it.

#include "rendering/film/tone.wgsl"

// The choices are plain.wgsl, sky.wgsl and photo.wgsl. A sky is light. A colour or a photo is not: it skips the
// exposure and the curve, so that white stays white. `pixel` is a pixel's centre in a picture of `size`.
#slot fn sky_behind(direction: vec3f) -> vec4f
#slot fn color_behind(pixel: vec2f, size: vec2f) -> vec4f

@group(0) var<uniform> film: FilmSettings;

const WHITEST = 1e12;  // every curve has levelled off long before, and squares stay finite

struct Developed {
    radiance: vec4f,
    rgba: u32,
}

fn tone_curve(light: vec3f) -> vec3f {
    if TONE_NEUTRAL {
        return tone_neutral(light);
    } else if TONE_AGX {
        return tone_agx(light);
    } else if TONE_ACES {
        return tone_aces(light);
    }
    return light;
}

fn encoded(display: vec3f) -> vec3f {
    return select(encoded_srgb(display), pow(display, vec3f(1.0 / film.gamma)), HAS_GAMMA);
}

fn decoded(value: vec3f) -> vec3f {
    let floored = max(value, vec3f(1e-30));
    let from_srgb = select(pow((floored + 0.055) / 1.055, vec3f(2.4)), value / 12.92, value <= vec3f(0.04045));
    return select(from_srgb, pow(floored, vec3f(film.gamma)), HAS_GAMMA);
}

// `surfaces` is the light of what covers the pixel, multiplied by its alpha. `direction` is that of the pixel's ray.
fn develop(surfaces: vec4f, direction: vec3f, pixel: vec2f, size: vec2f) -> Developed {
    let light = surfaces + sky_behind(direction) * (1.0 - surfaces.a);
    let behind = color_behind(pixel, size) * (1.0 - light.a);
    let straight = min(light.rgb * (film.exposure / max(light.a, 1e-6)), vec3f(WHITEST));
    let over = vec4f(saturate(tone_curve(straight)), 1.0) * light.a + behind;
    let color = max(over.rgb / max(over.a, 1e-6), vec3f(1e-30));
    return Developed(light + behind, pack4x8unorm(vec4f(encoded(color), over.a)));
}
