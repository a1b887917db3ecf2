// Photon tracing (Jensen 1996) from small lights, by way of mirrors and solid glass, into the probes that they reach.
// x counts the photons of a beam, and y the beams. Sums are integers, so that their order does not matter.

#include "brdf/sampling.wgsl"
#include "rendering/bvh/offset.wgsl"
#include "rendering/raster/probes/passing.wgsl"

@group(0) var<uniform> beams: Beams;
@group(0) var<storage, read_write> caustics: array<atomic<u32>>;  // red, green and blue for each probe

const MOST_TURNS = 6u;

var<private> sought: u32;  // the only instance that a ray may meet, or one of these
const ANY_INSTANCE = 0xffffffffu;
const LIGHT_BEHIND = 0xfffffffeu;

var<private> met_mask: u32;

fn stops_ray(instance: u32, instance_mask: u32, triangle: u32, uv: vec2f, is_front: bool) -> bool {
    if sought == LIGHT_BEHIND {
        return stops_straight_ray(instance, instance_mask, triangle, uv, is_front);
    }
    let stops = (sought == ANY_INSTANCE || sought == instance) && is_there(instance, instance_mask, triangle, uv, is_front);
    met_mask = select(met_mask, instance_mask, stops);
    return stops;
}

struct Photon {
    origin: vec3f,
    direction: vec3f,
    power: vec3f,
    is_from_afar: bool,
}

// Evenly over the sphere round the beam's instance, as its light sees that sphere.
fn emitted_photon(beam: PhotonBeam, number: u32) -> Photon {
    let count = f32(beams.photons);
    let share = (f32(number) + 0.5) / count;
    let round = on_circle(f32(number * 2654435769u) * 0x1p-32);  // by the golden ratio
    let lamp = lamp_set.lamps[beam.light];
    if beam.is_lamp != 0u && lamp.inverse_range >= 0.0 {
        let offset = beam.centre - lamp.position;
        let sine_squared = beam.radius * beam.radius / max(dot(offset, offset), 1e-30);
        let cap = select(sine_squared / (1.0 + sqrt(max(1.0 - sine_squared, 0.0))), 2.0, sine_squared >= 1.0);
        let versine = cap * share;
        let direction = basis_around(normalize_or(offset, vec3f(0.0, 1.0, 0.0))) * vec3f(round * sqrt(versine * (2.0 - versine)), 1.0 - versine);
        let reach = max(length(offset), beam.radius);
        let intensity = arriving_from(lamp, lamp.position + direction * reach).irradiance * (reach * reach);
        return Photon(lamp.position, direction, intensity * (2.0 * PI * cap / count), false);
    }
    let toward = select(source_point(beam.light % 8u, number), -lamp.direction, beam.is_lamp != 0u);
    let irradiance = select(environment_source(beam.light % 8u).irradiance, lamp.color, beam.is_lamp != 0u);
    let origin = beam.centre + basis_around(toward) * vec3f(round * sqrt(share), 1.01) * beam.radius;
    return Photon(origin, -toward, irradiance * (PI * beam.radius * beam.radius / count), true);
}

fn deposit(hit: RayHit, surface: Surface, power: vec3f) {
    let placement = load_placement(hit.instance);
    var near = nodes_at(placement, hit.triangle, hit.uv);
    let own = vec3u(probe_in_layout(placement, near.indices.x), probe_in_layout(placement, near.indices.y), probe_in_layout(placement, near.indices.z));
    near.indices = node_numbers(placement, own, hit.is_front);
    var areas = vec3f(area_share(placement, own.x), area_share(placement, own.y), area_share(placement, own.z)) * placement.area;
    if is_on_tiles(hit.instance, surface.face_normal) {
        near = near_in_tiles(place_on_floor(surface.position));
        areas = vec3f(tile_probe_area(near.indices.x), tile_probe_area(near.indices.y), tile_probe_area(near.indices.z));
    }
    let shares = near.weights * f32(hit.is_front || placement.has_back) / max(areas, vec3f(1e-30));
    for (var corner = 0u; corner < 3u; corner++) {
        let steps = vec3u(min(power * (shares[corner] / (PI * bake.caustic_step)), vec3f(1e6)) + 0.5);
        atomicAdd(&caustics[3u * near.indices[corner]], steps.r);
        atomicAdd(&caustics[3u * near.indices[corner] + 1u], steps.g);
        atomicAdd(&caustics[3u * near.indices[corner] + 2u], steps.b);
    }
}

fn area_share(placement: Placement, probe: u32) -> f32 {
    return bitcast<f32>(load_anchor_at(placement.first_anchor + probe * ANCHOR_TEXELS).area_and_color);
}

// Where two tiles meet, each has a probe of its own, with a part of the area.
fn tile_probe_area(probe: u32) -> f32 {
    let index = probe - probe_set.first_floor_probe;
    let row = FLOOR_CELLS + 1u;
    let sides = select(vec2f(1.0), vec2f(0.5), vec2u(index % row, index / row % row) % FLOOR_CELLS == vec2u(0u)) * load_surfel(probe).spacing;
    return sides.x * sides.y;
}

@compute @workgroup_size(GROUP_SIZE)
fn main(@builtin(global_invocation_id) thread: vec3u) {
    let beam = beams.beams[thread.y];
    let first = emitted_photon(beam, thread.x);
    var photon = first;
    var has_met_mirror = false;
    let chance = f32(thread.x * 3242174889u) * 0x1p-32;
    for (var turn = 0u; turn < MOST_TURNS && max3(photon.power) > 0.0; turn++) {
        sought = select(ANY_INSTANCE, beam.instance, turn == 0u);
        start_ray(-photon.direction, chance, true);
        let hit = closest_hit(photon.origin, photon.direction, 1e30, BLOCKERS | MASK_GROUND);
        if hit.instance == NO_HIT {
            break;
        }
        let triangle = scene_triangle(triangle_id(hit.instance, hit.triangle));
        let corners = world_corners(triangle);
        let surface = surface_at(triangle, mat3x3f(vec3f(1.0 - hit.uv.x - hit.uv.y, hit.uv), vec3f(0.0), vec3f(0.0)), -photon.direction, true);
        let finish = finish_at(hit.instance, hit.triangle, hit.uv);
        let is_glass = (met_mask & MASK_GLASS) != 0u;
        if turn == 0u {
            sought = LIGHT_BEHIND;
            let lifted = offset_origin(surface.position, surface.face_normal, surface.view, corners);
            let is_hidden = any_hit(lifted, surface.view, select(hit.t, 1e30, photon.is_from_afar), BLOCKERS);
            photon.power *= ray_tint * select(straight_share(ray_turn), 0.0, is_hidden);
        } else if !is_glass && finish.scattered > 0.5 {
            deposit(hit, surface, photon.power * select(1.0 - straight_share(photon.direction - first.direction), 1.0, has_met_mirror));
            break;
        }

        let slope = finish.roughness * finish.roughness * on_circle(chance + 0.41 * f32(turn)) * sqrt(-log(1.0 - f32(thread.x * 2447445414u) * 0x1.fffp-33));
        let normal = normalize(basis_around(surface.normal) * vec3f(slope, 1.0));
        let refracted = refract(photon.direction, normal, select(finish.ior, 1.0 / finish.ior, surface.is_front));
        let passes = is_glass && dot(refracted, refracted) > 0.0;
        if passes {
            photon.power *= finish.passed * (1.0 - reflected_by_glass(dot(normal, select(refracted, photon.direction, surface.is_front))));
            photon.direction = refracted;
        } else {
            photon.power *= select(finish.albedo * (1.0 - finish.scattered), vec3f(1.0), is_glass);
            photon.direction = reflect(photon.direction, normal);
            has_met_mirror |= !is_glass;
        }
        photon.origin = offset_origin(surface.position, surface.face_normal * select(1.0, -1.0, passes), surface.view, corners);
    }
}
