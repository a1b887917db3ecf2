// The environment, in world space. EnvironmentLight gives the constants, structs and bindings.
//
// Its light comes in two parts: a few disc lights (suns, soft boxes, windows), and the rest.
//   diffuse:   environment_diffuse(n), plus every source in full
//   specular:  environment_reflection(r, roughness), plus every source times source_weight(index, roughness)
//   any BRDF:  environment_radiance integrated numerically, plus every source in full

#include "ibl/panorama.wgsl"
#include "wgsl/table.wgsl"

@group(1) var<uniform> environment_uniform: EnvironmentUniform;
@group(1) var environment_sampler: sampler;
@group(1) var environment_levels: texture_2d<f32>;
@group(1) var environment_mips: texture_2d<f32>;
@group(1) var environment_sharp: texture_2d<f32>;
@group(1) var source_spreads: texture_2d<u32>;

fn source_count() -> u32 {
    return environment_uniform.source_count;
}

// The rotation from the panorama's own axes to the world's.
fn world_from_panorama() -> mat3x3f {
    let axis = environment_uniform.turn_axis;
    return mat3x3f(axis.x, 0.0, -axis.y, 0.0, 1.0, 0.0, axis.y, 0.0, axis.x);
}

// Directions that are distributed as a source's light is. Any run of consecutive points is spread evenly.
fn source_point(index: u32, point: u32) -> vec3f {
    let texel = table_texel(source_spreads, index * SOURCE_SPREAD_POINTS + point % SOURCE_SPREAD_POINTS);
    return world_from_panorama() * bitcast<vec3f>(texel.xyz);
}

// `direction` is toward it, `irradiance` is on a surface that faces it, and `radius` is in radians.
fn environment_source(index: u32) -> EnvironmentSource {
    return environment_uniform.sources[index];
}

// The share of a source that `environment_reflection` leaves out. A mirror shows a wide source's true shape, so
// its disc light takes over only as the lobe grows wider than it is. Suns are always 1.
fn source_weight(index: u32, roughness: f32) -> f32 {
    return saturate((environment_level(roughness) - environment_uniform.sources[index].fade_start) / ENVIRONMENT_FADE_LEVELS);
}

// What a white matte surface shows of the rest.
fn environment_diffuse(normal: vec3f) -> vec3f {
    let n = normal * world_from_panorama();
    let shown = environment_uniform.diffuse[0]
        + environment_uniform.diffuse[1] * n.y
        + environment_uniform.diffuse[2] * n.z
        + environment_uniform.diffuse[3] * n.x
        + environment_uniform.diffuse[4] * (n.x * n.y)
        + environment_uniform.diffuse[5] * (n.y * n.z)
        + environment_uniform.diffuse[6] * (3.0 * n.z * n.z - 1.0)
        + environment_uniform.diffuse[7] * (n.x * n.z)
        + environment_uniform.diffuse[8] * (n.x * n.x - n.y * n.y);
    return max(shown.rgb, vec3f(0.0));
}

// The mean radiance in a GGX lobe round `direction`.
fn environment_reflection(direction: vec3f, roughness: f32) -> vec3f {
    let uv = environment_uv(direction);
    let level = environment_level(roughness);
    let sharper = min(floor(level), ENVIRONMENT_LAST_LEVEL - 1.0);
    return mix(environment_tile(uv, sharper), environment_tile(uv, sharper + 1.0), level - sharper) * environment_uniform.levels_scale;
}

// The mean radiance of the rest over about `solid_angle` steradians round `direction`.
fn environment_radiance(direction: vec3f, solid_angle: f32) -> vec3f {
    let texel = PI / ENVIRONMENT_MIP_ROWS;
    let mip = 0.5 * log2(max(solid_angle / (texel * texel), 1.0));
    return textureSampleLevel(environment_mips, environment_sampler, environment_uv(direction), mip).rgb * environment_uniform.mips_scale;
}

// The whole picture, sources included. `blur` is a roughness, from 0 to 1. Needs `background_resources`.
fn environment_background(direction: vec3f, blur: f32) -> vec3f {
    let sharp = textureSampleLevel(environment_sharp, environment_sampler, environment_uv(direction), 0.0).rgb;
    let first_filtered = ENVIRONMENT_FIRST_ROUGHNESS + ENVIRONMENT_ROUGHNESS_SLOPE;
    let blurred = environment_whole(direction, max(blur, first_filtered), source_count());
    return mix(sharp * environment_uniform.sharp_scale, blurred, saturate(blur / first_filtered));
}

// `environment_reflection` with the sources added, as blurred discs. `sources` is their count.
fn environment_whole(direction: vec3f, roughness: f32, sources: u32) -> vec3f {
    var blurred = environment_reflection(direction, roughness);
    for (var index = 0u; index < sources; index++) {
        let source = environment_source(index);
        let alpha = length(vec2f(roughness * roughness, 0.4 * source.radius + 1e-3));
        let lobe = environment_lobe(normalize(direction), source.direction, alpha);
        blurred += source.irradiance * (source_weight(index, roughness) * lobe);
    }
    return blurred;
}

// The lobe that the levels are filtered with, per steradian.
fn environment_lobe(axis: vec3f, direction: vec3f, alpha: f32) -> f32 {
    let a2 = min(alpha * alpha, 0.9);  // at 1 the total is 0/0
    let b = 0.5 * (1.0 - a2);
    let versine = 0.5 * dot(axis - direction, axis - direction);
    let total = 2.0 * PI * (b / a2 + log(a2 / (a2 + b))) / (b * b);
    return saturate(1.0 - versine) / (total * (a2 + b * versine) * (a2 + b * versine));
}

fn environment_uv(direction: vec3f) -> vec2f {
    let uv = panorama_uv(direction);
    return vec2f(fract(uv.x + environment_uniform.turn), uv.y);
}

// Solves roughness = first + slope·level + curve·level².
fn environment_level(roughness: f32) -> f32 {
    let above = clamp(roughness, ENVIRONMENT_FIRST_ROUGHNESS, 1.0) - ENVIRONMENT_FIRST_ROUGHNESS;
    let slope = ENVIRONMENT_ROUGHNESS_SLOPE;
    return 2.0 * above / (slope + sqrt(slope * slope + 4.0 * ENVIRONMENT_ROUGHNESS_CURVE * above));
}

// The atlas has four shelves, of 1, 2, 4 and 8 levels. A mip chain would halve the size at every level.
fn environment_tile(uv: vec2f, level: f32) -> vec3f {
    let shelf = step(1.0, level) + step(3.0, level) + step(7.0, level);
    let tiles = 1.0 + step(1.0, level) + 2.0 * step(3.0, level) + 4.0 * step(7.0, level);
    let rows = ENVIRONMENT_SHARP_ROWS / tiles;
    let corner = vec2f((level + 1.0 - tiles) * (2.0 * rows + 2.0), 2.0 * (ENVIRONMENT_SHARP_ROWS - rows + shelf));
    let place = corner + 1.0 + uv * vec2f(2.0 * rows, rows);
    return textureSampleLevel(environment_levels, environment_sampler, place / vec2f(ENVIRONMENT_ATLAS_WIDTH, ENVIRONMENT_ATLAS_HEIGHT), 0.0).rgb;
}
