// Trace the probes' rays: x counts probes and y their rays, so that neighbouring threads look the same way.

#include "rendering/raster/probes/passing.wgsl"

// Whether these are the rays toward lights, which any hit stops, or those over the hemisphere.
#slot const TOWARD_LIGHTS

// emitters.wgsl, or no_emitters.wgsl beside it.
#slot fn toward_emitter(surfel: Surfel, u: vec3f) -> LightRay
#slot fn share_of_emission(surfel: Surfel, direction: vec3f, hit: RayHit) -> f32

@group(0) var<storage, read_write> ray_results: array<vec2u>;
@group(0) var<storage, read_write> light_results: array<vec2u>;  // the tint and whether it arrived; its light
@group(0) var<storage> enclosed: array<u32>;                     // their count, and then those probes
@group(3) var<uniform> ray_kind: vec4u;

struct LightRay {
    direction: vec3f,
    reach: f32,
    light: vec3f,  // what a white surface that faces it would show
}

fn stops_ray(instance: u32, instance_mask: u32, triangle: u32, uv: vec2f, is_front: bool) -> bool {
    return stops_straight_ray(instance, instance_mask, triangle, uv, is_front);
}

// A tint and a visibility, less what photons carry. A light with a shadow map takes only the tint from the probes.
fn going_straight(slot: vec4u) -> vec4f {
    let radius = select(0.0, environment_source(slot.y % 8u).radius, slot.x == TOWARD_SOURCE);
    let sends_photons = (slot.x == TOWARD_LAMP || slot.x == TOWARD_SOURCE) && radius < FOCUSING_RADIUS;
    let share = select(1.0, straight_share(ray_turn), SCENE_HAS_GLASS && sends_photons);
    return vec4f(ray_tint * share, select(share, 1.0, radius < WIDEST_SUN));
}

fn light_ray(surfel: Surfel, slot: vec4u) -> LightRay {
    let shift = shift_of(surfel);
    let count = f32(slot.w);
    let u = vec2f((f32(slot.z) + shift.x) / count, fract(f32(slot.z) * 0.618034 + shift.y));
    if slot.x == TOWARD_SOURCE {
        let direction = source_point(slot.y, slot.w * surfel.color + slot.z);
        let source = environment_source(slot.y);
        let mean_cosine = 0.5 + 0.5 * cos(source.radius);  // its irradiance counts that, and so will each ray
        return LightRay(direction, 1e30, source.irradiance / (PI * count * mean_cosine));
    }
    if LAMPS_COUNTED > 0u && slot.x == TOWARD_LAMP {
        // With more lamps than rays, a ray stands for several.
        let index = select(slot.z, u32(u.x * f32(lamp_set.count)), lamp_set.count > slot.w);
        let lamp = lamp_set.lamps[index];
        let arriving = arriving_from(lamp, surfel.position);
        let reach = select(distance(lamp.position, surfel.position), 1e30, lamp.inverse_range < 0.0);
        // A lamp that all but touches a probe must not flood its whole patch.
        let bounded = reach * reach / (reach * reach + 0.3 * surfel.spacing * surfel.spacing);
        let light = arriving.irradiance * (select(bounded, 1.0, reach > 1e15) * f32(lamp_set.count) / (PI * count));
        return LightRay(arriving.toward, select(0.0, reach, index < lamp_set.shadowed_count), light);
    }
    if HAS_AREA_LAMPS && slot.x == TOWARD_AREA {
        // Every fourth light shares a byte, and the rays for it.
        let sharing = f32((lamp_set.area_count - slot.y + 3u) / 4u);
        let lamp = area_lamps[slot.y + 4u * u32(u.x * sharing)];
        let offset = lamp.centre + lamp.across * (2.0 * fract(u.x * sharing) - 1.0) + lamp.up * (2.0 * u.y - 1.0) - surfel.position;
        let direction = normalize_or(offset, surfel.face_normal);
        let area = cross(lamp.across, lamp.up) * (4.0 * sharing / count);
        let light = lamp.radiance * max(-dot(direction, area), 0.0) / (PI * dot(offset, offset) + length(area));
        return LightRay(direction, select(0.0, length(offset), lamp.casts_shadows != 0u), light);
    }
    return toward_emitter(surfel, vec3f(fract(f32(slot.z) * 0.7548777 + shift.y), fract(f32(slot.z) * 0.5698403 + shift.x), u.x));
}

fn met(surfel: Surfel, direction: vec3f, hit: RayHit) -> vec2u {
    let placement = load_placement(hit.instance);
    let near = nodes_at(placement, hit.triangle, hit.uv);
    var probe = node_numbers(placement, vec3u(probe_in_layout(placement, nearest_of(near))), hit.is_front).x;
    let is_bare = placement.probes == 0u || !(hit.is_front || placement.has_back);
    if HAS_TILED_FLOOR && !is_bare && is_on_tiles(hit.instance, load_surfel(probe).face_normal) {
        probe = nearest_of(near_in_tiles(place_on_floor(surfel.position + direction * hit.t)));
    }
    var flags = select(0u, MET_BARE_BACK, is_bare) | select(0u, MET_WALL, near.is_wall && !is_bare);
    flags |= select(0u, MET_INSIDE, !hit.is_front && (is_bare || hit.instance != surfel.instance));
    let emitted = load_finish(probe).emission * select(share_of_emission(surfel, direction, hit), 0.0, is_bare);
    return vec2u(probe | flags | length_code(hit.t / surfel.spacing) << LENGTH_SHIFT, pack_light(emitted));
}

// Each of a floor's tiles has nine probes of each colour, whose rays are parallel. Threads that run in step take
// those together, since their paths through the BVH are more alike than those of neighbours.
fn by_color(index: u32) -> u32 {
    let row = FLOOR_CELLS + 1u;
    let in_tile = (index - probe_set.first_floor_probe) % (row * row);
    let place = vec2u(in_tile % 3u, in_tile / 3u % 3u) * 3u + vec2u(in_tile / 9u % 3u, in_tile / 27u);
    return select(index, index - in_tile + place.y * row + place.x, index >= probe_set.first_floor_probe);
}

@compute @workgroup_size(GROUP_SIZE)
fn main(@builtin(global_invocation_id) thread: vec3u) {
    let is_enclosed = ray_kind.x == ENCLOSED_RAYS;
    // Spare threads repeat the last probe: on a software driver, a return would mask every step after it.
    let listed = min(thread.x, select(probe_set.probes, enclosed[0], is_enclosed) - 1u);
    let probe = select(select(by_color(listed), listed, TOWARD_LIGHTS), enclosed[1u + listed], is_enclosed);
    let surfel = load_surfel(probe);
    let frame = probe_frame(surfel.normal_word);
    let rays = select(bake.rays, bake.enclosed_rays, is_enclosed);

    var ray = LightRay(frame * ray_direction(shift_of(surfel), thread.y, rays), 1e30, vec3f(1.0));
    if TOWARD_LIGHTS {
        ray = light_ray(surfel, bake.light_slots[thread.y]);
    }
    let cosine = max(dot(frame[2], ray.direction), 0.0) * over_the_face(surfel, ray.direction);
    let is_useful = cosine > 0.0 && max3(ray.light) > 0.0;
    start_ray(ray.direction, fract(0.7548777 * f32(thread.y) + shift_of(surfel).x), TOWARD_LIGHTS);
    let hit = bvh_traverse(surfel.position, ray.direction, select(0.0, ray.reach, is_useful), BLOCKERS, TOWARD_LIGHTS);
    let has_escaped = hit.instance == NO_HIT;
    if TOWARD_LIGHTS {
        let tint = pack4x8unorm(going_straight(bake.light_slots[thread.y]));
        light_results[ray_slot(probe, thread.y)] = vec2u(select(0u, tint, has_escaped), pack_light(ray.light * cosine));
    } else if has_escaped {
        ray_results[ray_slot(probe, thread.y)] = vec2u(select(UNDER_FACE, ESCAPED, is_useful), pack4x8unorm(vec4f(ray_tint, 1.0)));
    } else {
        ray_results[ray_slot(probe, thread.y)] = met(surfel, ray.direction, hit);
    }
}
