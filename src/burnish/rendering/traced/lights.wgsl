// All of a scene's light: samples of it, and what scattered rays meet, each weighted against the other.

#include "rendering/emitters/sky.wgsl"
#include "rendering/traced/visibility.wgsl"

@group(0) var<uniform> lights: Lights;

// Kinds of light.
const SKY = 0u;
const DISTANT_LAMPS = 1u;
const PLACED_LAMPS = 2u;
const MESHES = 3u;

const IS_SAMPLED = vec4(SAMPLES_SKY, HAS_DISTANT_LAMPS, HAS_PLACED_LAMPS, HAS_EMITTERS);
const HAS_SAMPLED_LIGHTS = SAMPLES_SKY || HAS_DISTANT_LAMPS || HAS_PLACED_LAMPS || HAS_EMITTERS;
const LEAST_CHANCE = 0.125;  // against the brightest kind's

struct ChosenLight {
    kind: u32,
    light: LightSample,
}

fn is_lamp(kind: u32) -> bool {
    return kind == DISTANT_LAMPS || kind == PLACED_LAMPS;
}

// The estimates know nothing of walls, so even a kind that seems dim gets a fair share of the samples.
fn kind_chances(position: vec3f) -> vec4f {
    let present = vec4f(IS_SAMPLED);
    if dot(present, vec4f(1.0)) < 2.0 {
        return present * f32(lights.are_sampled);
    }
    var irradiances = vec4f(lights.sky_irradiance, 0.25 * lights.distant.tree.intensity, 0.0, 0.0);
    if HAS_PLACED_LAMPS {
        irradiances.z = tree_irradiance(lights.placed.tree, position);
    }
    if HAS_EMITTERS {
        irradiances.w = tree_irradiance(emitter_set.tree, position);
    }
    let weights = present * max(sqrt(irradiances / max(max(irradiances.x, max3(irradiances.yzw)), 1e-30)), vec4f(LEAST_CHANCE));
    return weights * (f32(lights.are_sampled) / dot(weights, vec4f(1.0)));
}

fn sample_light(position: vec3f, u: vec3f) -> ChosenLight {
    let chances = kind_chances(position);
    let is_later = split(chances.xz + chances.yw, u.z);
    let pair = select(chances.xy, chances.zw, is_later.x > 0.0);
    let is_second = split(pair, is_later.y);
    let kind = u32(2.0 * is_later.x + is_second.x);
    let left = vec3f(u.xy, is_second.y);

    var light: LightSample;
    if SAMPLES_SKY && kind == SKY {
        light = sample_sky(left.xy);
    } else if HAS_DISTANT_LAMPS && kind == DISTANT_LAMPS {
        light = sample_lamp(lights.distant, vec3f(0.0), left);
        light.distance = select(0.0, FAR, light.distance > 0.0);
    } else if HAS_PLACED_LAMPS && kind == PLACED_LAMPS {
        light = sample_lamp(lights.placed, position, left);
    } else if HAS_EMITTERS && kind == MESHES {
        light = sample_mesh(position, left);
    }
    light.pdf *= select(pair.x, pair.y, is_second.x > 0.0);
    return ChosenLight(kind, light);
}

// Whether the ray that leaves this vertex can meet light of this kind. The ground's counts only the sky's, so that
// what it gets with the scene and without it is the very same wherever nothing is in the way.
fn can_be_met(kind: u32, is_crossing: bool) -> bool {
    return lights.are_met != 0u && !(IS_GROUND && kind != SKY) && !(kind == MESHES && is_blind(is_crossing));
}

// The density of the path's ray, for weighing the light that it meets. 0 leaves out all that is sampled.
fn sky_meeting_pdf() -> f32 {
    return select(0.0, path.pdf, lights.are_met != 0u || path.pdf == DELTA_PDF);
}

fn meeting_pdf() -> f32 {
    return select(sky_meeting_pdf(), 0.0, HAS_GROUND && is(FROM_GROUND) && path.bounces == 1u);
}

fn sky_radiance(uv: vec2f) -> vec3f {
    return textureSampleLevel(environment_sharp, environment_sampler, uv, 0.0).rgb * environment_uniform.sharp_scale;
}

// From a density over the panorama to one per steradian.
fn per_steradian(density: f32, sine: f32) -> f32 {
    return density / (2.0 * PI * PI * max(sine, 1e-6));
}

fn sample_sky(u: vec2f) -> LightSample {
    let place = sample_sky_place(lights.sky_first, lights.sky_depth, u);
    let polar = on_circle(0.5 * place.uv.y);
    let around = on_circle(place.uv.x - environment_uniform.turn - 0.5) * polar.y;
    return LightSample(vec3f(around.x, polar.x, around.y), FAR, sky_radiance(place.uv), per_steradian(place.density, polar.y), false);
}

// The environment and the hemisphere lights along the path's ray. Only scattered rays find the latter.
fn sky_light(direction: vec3f) -> vec3f {
    var light = select(lights.below, lights.above, direction.y > 0.0);
    if HAS_ENVIRONMENT {
        let uv = environment_uv(direction);
        var weight = 1.0;
        if SAMPLES_SKY && !is(SEES_THROUGH) {
            let pdf = per_steradian(sky_place_density(lights.sky_first, lights.sky_depth, uv), length(direction.xz));
            weight = mis_weight(sky_meeting_pdf(), pdf * kind_chances(path.last_vertex).x);
        }
        light += sky_radiance(uv) * weight;
    }
    return light;
}

// The lamps that the path's ray passes through within `reach`.
fn lamps_met(reach: f32, absorption: vec3f) -> vec3f {
    var light = vec3f(0.0);
    if HAS_WIDE_DISTANT_LAMPS && reach >= FAR {
        let ray = LampRay(vec3f(0.0), path.direction, 0.0, FAR, vec3f(0.0));
        light += lamps_along(lights.distant, ray, meeting_pdf(), kind_chances(path.last_vertex).y);
    }
    if HAS_WIDE_PLACED_LAMPS {
        let start = select(0.0, distance(path.last_vertex, path.origin), HAS_PANES);
        let ray = LampRay(path.last_vertex, path.direction, start / SHORT_OF_THE_LIGHT, (start + reach) / SHORT_OF_THE_LIGHT, absorption);
        light += lamps_along(lights.placed, ray, meeting_pdf(), kind_chances(path.last_vertex).z);
    }
    return light;
}

fn sample_mesh(position: vec3f, u: vec3f) -> LightSample {
    let point = sample_emitter_point(position, u);
    let direction = normalize_or(point.position - position, point.normal);
    let facing = -dot(direction, point.normal);
    let cosine = select(facing, abs(facing), point.is_double_sided);
    var radiance = point.emitter.emissive;
    if HAS_EMISSIVE_MAPS && point.emitter.map != NO_EMITTER {
        radiance *= color_map_at_hit(point.emitter.map, point.emitter.instance, point.triangle, point.uv);
    }
    if HAS_ALPHA {
        radiance *= opacity_of_hit(point.emitter.instance, point.triangle, point.uv);
    }
    let length = distance(point.position, position);
    let pdf = select(0.0, point.density * length * length / cosine, cosine > 1e-6);
    // The shadow ray ends a hair before the emitter, so that the emitter does not block it.
    let hair = distance(offset_origin(point.position, point.normal, point.normal, point.corners), point.position) / max(cosine, 1e-6);
    return LightSample(direction, max(length - hair, 1e-3 * length), radiance, pdf, false);
}

// An unlit surface gives off its colour, which only scattered rays find.
fn emission_met(surface: Surface, inputs: Inputs) -> vec3f {
    if IS_UNLIT {
        return inputs.color + inputs.settings.emissive;
    }
    var light = vec3f(0.0);
    if HAS_EMITTERS && max3(inputs.settings.emissive) > 0.0 && (surface.is_front || load_object(surface.instance).double_sided) {
        let density = emitter_point_density(path.last_vertex, surface.instance, surface.triangle, path.uv);
        let offset = surface.position - path.last_vertex;
        let pdf = density * dot(offset, offset) / max(dot(surface.face_normal, surface.view), 1e-6);
        light = inputs.settings.emissive * select(mis_weight(meeting_pdf(), pdf * kind_chances(path.last_vertex).w), 1.0, path.pdf == DELTA_PDF);
    }
    return light;
}
