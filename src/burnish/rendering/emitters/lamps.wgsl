// Bulbs and glowing rectangles (lamps.py). They block no light, so a ray gathers all those that it passes through.

#include "brdf/sampling.wgsl"
#include "rendering/emitters/sample.wgsl"
#include "rendering/emitters/tree.wgsl"

const SMALLEST_BULB = 1e-10;  // the squared sine below which a bulb counts as a point

// A lamp as one point sees it.
struct Bulb {
    toward: vec3f,
    distance: f32,
    irradiance: vec3f,
    sine_squared: f32,  // of its angular radius; 0 for a point, and for a bulb seen from inside
    versine: f32,       // 1 − cos of that radius
}

fn traced_lamp(group: LampGroup, index: u32) -> TracedLamp {
    return load_traced_lamp(group.records + index * TRACED_LAMP_TEXELS);
}

fn is_rectangle(lamp: TracedLamp) -> bool {
    return any(lamp.across != vec3f(0.0));
}

// KHR_lights_punctual: the inverse square, a smooth end at the range, and a smooth edge to the cone.
fn bulb_from(lamp: TracedLamp, position: vec3f) -> Bulb {
    let offset = lamp.position - position;
    let distance_squared = max(dot(offset, offset), 1e-20);
    let toward = offset * inverseSqrt(distance_squared);
    let reach = distance_squared * lamp.inverse_range * lamp.inverse_range;
    let cone = saturate(-dot(toward, lamp.direction) * lamp.cone_scale + lamp.cone_offset);
    let radius_squared = lamp.radius * lamp.radius;
    let irradiance = lamp.color * (saturate(1.0 - reach * reach) * cone * cone / max(distance_squared, radius_squared));
    let ratio = radius_squared / distance_squared;
    let sine_squared = select(0.0, ratio, ratio > SMALLEST_BULB && ratio < 1.0);
    return Bulb(toward, sqrt(distance_squared), irradiance, sine_squared, sine_squared / (1.0 + sqrt(1.0 - sine_squared)));
}

// The light along `direction`, which lies at an angle of squared sine `off_axis` from the bulb's centre.
fn bulb_light(bulb: Bulb, direction: vec3f, off_axis: f32) -> LightSample {
    let is_point = bulb.sine_squared == 0.0;
    let distance = bulb.distance * (sqrt(1.0 - off_axis) - sqrt(max(bulb.sine_squared - off_axis, 0.0)));
    let radiance = bulb.irradiance / select(PI * bulb.sine_squared, 1.0, is_point);
    return LightSample(direction, distance, radiance, 1.0 / select(2.0 * PI * bulb.versine, 1.0, is_point), is_point);
}

fn sample_bulb(lamp: TracedLamp, position: vec3f, u: vec2f) -> LightSample {
    let bulb = bulb_from(lamp, position);
    let versine = u.x * bulb.versine;
    let off_axis = versine * (2.0 - versine);
    return bulb_light(bulb, basis_around(bulb.toward) * vec3f(sqrt(off_axis) * on_circle(u.y), 1.0 - versine), off_axis);
}

fn meet_bulb(lamp: TracedLamp, origin: vec3f, direction: vec3f) -> LightSample {
    let bulb = bulb_from(lamp, origin);
    let aside = cross(direction, bulb.toward);
    var light = bulb_light(bulb, direction, min(dot(aside, aside), bulb.sine_squared));
    light.pdf = select(0.0, light.pdf, dot(aside, aside) < bulb.sine_squared && dot(direction, bulb.toward) > 0.0);
    return light;
}

fn rectangle_light(lamp: TracedLamp, direction: vec3f, distance: f32) -> LightSample {
    let cosine = -dot(direction, lamp.direction);
    let pdf = (distance / length(lamp.across)) * (distance / length(lamp.down)) / (4.0 * cosine);
    return LightSample(direction, distance, lamp.color, select(0.0, pdf, cosine > 0.0 && distance > 0.0), false);
}

fn sample_rectangle(lamp: TracedLamp, position: vec3f, u: vec2f) -> LightSample {
    let offset = lamp.position - position + lamp.across * (2.0 * u.x - 1.0) + lamp.down * (2.0 * u.y - 1.0);
    return rectangle_light(lamp, normalize_or(offset, lamp.direction), length(offset));
}

fn meet_rectangle(lamp: TracedLamp, origin: vec3f, direction: vec3f) -> LightSample {
    let distance = dot(lamp.position - origin, lamp.direction) / min(dot(direction, lamp.direction), -1e-12);
    let place = origin - lamp.position + direction * distance;
    let is_within = abs(dot(place, lamp.across)) <= dot(lamp.across, lamp.across) && abs(dot(place, lamp.down)) <= dot(lamp.down, lamp.down);
    return rectangle_light(lamp, direction, select(0.0, distance, is_within));
}

fn sample_lamp(group: LampGroup, position: vec3f, u: vec3f) -> LightSample {
    let pick = pick_emitter(group.tree, position, u.z);
    let lamp = traced_lamp(group, pick.emitter);
    var light: LightSample;
    if is_rectangle(lamp) {
        light = sample_rectangle(lamp, position, u.xy);
    } else {
        light = sample_bulb(lamp, position, u.xy);
    }
    light.pdf *= pick.chance;
    // A scattered ray would be blocked on its way to a lamp that casts no shadows, so only this sample counts.
    light.is_delta |= !lamp.casts_shadows;
    light.distance *= f32(lamp.casts_shadows);
    return light;
}

struct LampRay {
    origin: vec3f,
    direction: vec3f,
    start: f32,  // only lamps between these two distances count
    reach: f32,
    absorption: vec3f,
}

fn passes_node(node: LightNode, ray: LampRay) -> bool {
    let offset = node.center - ray.origin;
    let nearest = offset - ray.direction * clamp(dot(offset, ray.direction), ray.start, ray.reach);
    return node.share > 0.0 && dot(nearest, nearest) < 1.001 * node.radius * node.radius;
}

// The light of the lamps that a ray meets. It is weighted against `sample_lamp`, which was called with
// the chance `sampled` where the ray was drawn with the density `pdf`.
fn lamps_along(group: LampGroup, ray: LampRay, pdf: f32, sampled: f32) -> vec3f {
    var sum = vec3f(0.0);
    var node = 1u;
    loop {
        // The search has a loop of its own, because a software driver pays for both sides of every branch.
        var leaf = 0u;
        while node != 0u && leaf == 0u {
            let is_met = passes_node(light_node(group.tree, node), ray);
            let is_leaf = node >> group.tree.depth != 0u;
            leaf = select(0u, node, is_met && is_leaf);
            let next = (node + 1u) >> countTrailingZeros(node + 1u);  // up past all second children, then across
            node = select(select(next, 0u, next == 1u), 2u * node, is_met && !is_leaf);
        }
        if leaf == 0u {
            break;
        }
        let lamp = traced_lamp(group, leaf_emitter(group.tree, leaf));
        var light: LightSample;
        if is_rectangle(lamp) {
            light = meet_rectangle(lamp, ray.origin, ray.direction);
        } else {
            light = meet_bulb(lamp, ray.origin, ray.direction);
        }
        if light.pdf > 0.0 && light.distance > ray.start && light.distance <= ray.reach && lamp.casts_shadows {
            let weight = mis_weight(pdf, sampled * leaf_chance(group.tree, ray.origin, leaf) * light.pdf);
            sum += light.radiance * exp(-ray.absorption * (light.distance - ray.start)) * weight;
        }
    }
    return sum;
}
