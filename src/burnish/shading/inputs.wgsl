// A material at one point: its record, with the maps applied. shaders.py writes `read_inputs` for each MaterialVariant.

#include "wgsl/math.wgsl"
#include "wgsl/table.wgsl"
#include "shading/surface.wgsl"

// Written by shaders.py. This is the one material evaluator, which every integrator calls.
#slot fn read_inputs(surface: Surface) -> Inputs
// The most reads of a map along a pixel's footprint; 1 turns anisotropic filtering off.
#slot const MAP_TAPS

@group(1) var material_table: texture_2d<u32>;

struct Inputs {
    settings: SurfaceSettings,
    parameters: Parameters,
    color: vec3f,        // the model's base colour or albedo
    normal: vec3f,       // in tangent space, and not of unit length
    coat_normal: vec3f,
    occlusion: f32,
}

var<private> measured_start: u32;

// As brdf/contract.wgsl asks, for measured models.
fn measured_texel(index: u32) -> vec4f {
    return bitcast<vec4f>(table_texel(material_table, measured_start + index));
}

fn unmapped_inputs(surface: Surface) -> Inputs {
    let flat = vec3f(0.0, 0.0, 1.0);
    let parameters = load_parameters(surface.material + SETTINGS_TEXELS);
    var inputs = Inputs(load_settings(surface.material), parameters, surface.color.rgb, flat, flat, 1.0);
    inputs.settings.opacity *= surface.color.a;
    measured_start = inputs.settings.measured_start;
    return inputs;
}

// A coordinate and its gradients, under the 2×3 matrix whose rows start at `texel`.
fn transformed_uv(uv: mat3x2f, texel: u32) -> mat3x2f {
    let u = bitcast<vec4f>(table_texel(material_table, texel));
    let v = bitcast<vec4f>(table_texel(material_table, texel + 1u));
    let linear = mat2x2f(u.x, v.x, u.y, v.y);
    return mat3x2f(linear * uv[0] + vec2f(u.z, v.z), linear * uv[1], linear * uv[2]);
}

// A filtered read blurs more widely than the pixel that it stands for, so it goes to a finer level.
const MAP_LEVEL_BIAS = -0.7;

fn map_level(footprint_squared: f32) -> f32 {
    return max(0.5 * log2(max(footprint_squared, 1e-8)) + MAP_LEVEL_BIAS, 0.0);
}

fn read_map(map: texture_2d<f32>, map_sampler: sampler, uv: mat3x2f) -> vec4f {
    let size = vec2f(textureDimensions(map));
    let across = dot(uv[1] * size, uv[1] * size);
    let down = dot(uv[2] * size, uv[2] * size);
    if MAP_TAPS == 1u {
        // Two levels are blended only near their border: a software driver skips the second read elsewhere.
        let level = map_level(max(across, down));
        return textureSampleLevel(map, map_sampler, uv[0], floor(level) + saturate(4.0 * fract(level) - 1.5));
    }
    // Anisotropic filtering: trilinear reads in a row along the footprint's longer axis.
    let longer = max(across, down);
    let step_squared = max(max(min(across, down), longer / f32(MAP_TAPS * MAP_TAPS)), 1.0);
    let taps = max(sqrt(longer / step_squared), 1.0);
    let step = select(uv[2], uv[1], across > down) / taps;
    let level = map_level(min(step_squared, longer));
    var sum = textureSampleLevel(map, map_sampler, uv[0], level);
    // The outermost pair fades in, so that nothing pops when one more is needed.
    for (var pair = 1.0; pair < 0.5 * taps + 0.5; pair += 1.0) {
        let weight = min(0.5 * taps + 0.5 - pair, 1.0);
        let offset = step * (pair - 0.5 + 0.5 * weight);
        sum += weight * (textureSampleLevel(map, map_sampler, uv[0] + offset, level) + textureSampleLevel(map, map_sampler, uv[0] - offset, level));
    }
    return sum / taps;
}

fn unpacked_normal(texel: vec4f, scale: f32) -> vec3f {
    return (texel.xyz * 2.0 - 1.0) * vec3f(scale, scale, 1.0);
}

// KHR_materials_anisotropy keeps a direction in red and green.
fn unpacked_degrees(texel: vec4f) -> f32 {
    let direction = texel.xy * 2.0 - 1.0;
    return select(0.0, degrees(atan2(direction.y, direction.x)), dot(direction, direction) > 0.0);
}

fn opacity_of(inputs: Inputs) -> f32 {
    let opacity = saturate(inputs.settings.opacity);
    return select(select(1.0, opacity, IS_BLENDED), f32(opacity >= inputs.settings.alpha_cutoff), IS_MASKED);
}
