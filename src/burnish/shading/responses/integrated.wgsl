// Any BRDF under an environment, by numerical integration. Every pixel uses the same points, so there is no noise.
//
// The sources are summed over cells that follow their shape. The rest is dim and smooth, and is read where the
// BRDF is large, by filtered importance sampling (Colbert and Křivánek 2007).

#include "shading/reflection.wgsl"

@group(1) var source_cells: texture_2d<u32>;  // see ibl/cells.py

// The share of its solid angle that a draw reads: more is biased, and less shows small lights as spots.
const BLUR = select(0.35, 1.0, HIGH_QUALITY);
const PROBES = 12u;
const LEAST_PROBED_SLOPE = 0.001;

// The GGX widths that the highlight resembles, from the slopes at which it has fallen to a quarter of its peak.
fn probed_alpha(response: Response) -> vec2f {
    var peak = 0.0;
    var octaves = vec2f(0.0);
    for (var index = 0u; index <= 2u * PROBES; index++) {
        let axis = select(vec2f(0.0, 1.0), vec2f(1.0, 0.0), index % 2u == 1u);
        let slope = select(LEAST_PROBED_SLOPE * exp2(f32((index - 1u) / 2u)), 0.0, index == 0u);
        // Tilting toward the viewer keeps the reflection above the horizon.
        let h = normalize(vec3f(axis * select(-slope, slope, dot(axis, response.v.xy) >= 0.0), 1.0));
        let value = max3(reflected_from(response, reflect(-response.v, h)).specular);
        peak = select(peak, value, index == 0u);
        octaves += axis * select(1.0, smoothstep(0.0, 0.7, value / peak), peak > 0.0) * f32(index > 0u);
    }
    return min(0.7 * LEAST_PROBED_SLOPE * exp2(octaves), vec2f(1.0));
}

// Point `index` in the unit cube. Whatever run of the third coordinate a lobe takes, its points cover the square.
fn draw_numbers(index: u32) -> vec3f {
    let pair = hammersley(index, DRAWS);
    return vec3f(pair.y + 0.5 / f32(DRAWS), fract(f32(index) * 0.618034), pair.x);
}

// Each lobe's albedo, and the light that it reflects of the environment less its sources.
struct Integrals {
    albedo: Lobes,
    light: Lobes,
}

fn integrate_rest(response: Response, alpha: vec2f) -> Integrals {
    var sums: Integrals;
    for (var index = 0u; index < DRAWS; index++) {
        let l = drawn_direction(response, alpha, draw_numbers(index));
        let density = f32(DRAWS) * drawn_density(response, alpha, l);
        let solid_angle = select(0.0, 1.0 / density, density > 1e-6);
        let lobes = reflected_from(response, l);
        sums.albedo = added(sums.albedo, lobes, vec3f(solid_angle));
        sums.light = added(sums.light, lobes, environment_radiance(response.frame * l, BLUR * solid_angle) * solid_angle);
    }
    return sums;
}

// The mean of the BRDF and its cosine over a source, in cells well under the highlight's least width.
fn integrate_source(response: Response, source: u32, alpha: vec2f) -> Lobes {
    let lobes_across = environment_source(source).radius / (min(alpha.x, alpha.y) * response.v.z);
    let count = 1u << u32(clamp(2.0 * log2(lobes_across) + 5.0, 5.0, f32(SOURCE_CELL_DEPTH)));
    let frame = transpose(world_from_panorama()) * response.frame;
    var sum: Lobes;
    for (var cell = count; cell < 2u * count; cell++) {
        let first = 2u * ((source << (SOURCE_CELL_DEPTH + 1u)) + cell);
        let l = bitcast<vec3f>(table_texel(source_cells, first).xyz) * frame;
        sum = added(sum, reflected_from(response, l), bitcast<vec3f>(table_texel(source_cells, first + 1u).xyz));
    }
    return sum;
}

fn mean_radiance(light: vec3f, albedo: vec3f) -> vec3f {
    return light / max(albedo, vec3f(1e-12));
}

fn environment_response(surface: Surface, response: Response, surroundings: Surroundings, occlusion: f32) -> Ambient {
    under_environment = true;
    let alpha = probed_alpha(response);
    let roughness = sqrt(0.5 * (alpha.x + alpha.y));
    // A highlight this narrow would show the cells of a source. It reads the prefiltered chain, as `pbr` does.
    let mirror_like = 1.0 - smoothstep(0.01, 0.025, max(alpha.x, alpha.y));
    let axis = response.frame * lobe_axis(response.v, roughness * roughness);

    let rest = integrate_rest(response, alpha);
    let ambient = mean_radiance(rest.light.diffuse, rest.albedo.diffuse);
    let open = mix(mean_radiance(rest.light.specular, rest.albedo.specular), environment_reflection(axis, roughness), mirror_like);
    let albedo = rest.albedo.specular * lobe_occlusion(occlusion, response.v, roughness * roughness);
    let gloss = Gloss(albedo, response.frame[2], roughness, 0.0, open, blocked_reflection(surroundings, axis, roughness, open));
    var sum = Lobes(rest.albedo.diffuse * blocked_diffuse(surroundings, ambient) * occlusion, albedo * gloss.estimated);
    for (var index = 0u; index < shaded_source_count(); index++) {
        let source = environment_source(index);
        var lobes = integrate_source(response, index, alpha);
        lobes.specular *= mix(1.0, source_weight(index, roughness), mirror_like);
        let visible = source_visibility(surroundings, index) * in_front(surface, source.direction);
        sum = added(sum, lobes, source.irradiance * visible);
    }
    under_environment = false;
    return Ambient(sum, gloss);
}
