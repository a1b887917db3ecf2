// The path tracer. A thread follows the paths of one slot, one after another, while they stay on surfaces that this
// kernel can shade. Then it leaves the slot to the kernel that can (queues.wgsl).

#include "rendering/traced/camera.wgsl"
#include "rendering/traced/sums.wgsl"
#include "rendering/traced/lights.wgsl"
#include "rendering/traced/media.wgsl"
#include "rendering/traced/queues.wgsl"
#include "rendering/traced/scattering.wgsl"
#include "rendering/traced/visibility.wgsl"

const ROULETTE_FROM = 3u;        // bounces
const ROULETTE_THROUGHPUT = 0.5; // a weaker path is ended, or else made this strong
const MOST_VERTICES = 4096u;     // panes and false interfaces are not bounces, so they need a limit of their own

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    if has_slot(thread) {
        let slot = take_slot(thread);
        load_sums(slot);
        for (var step = 0u; step < job.steps; step++) {
            if has_hit() {
                visit_hit(slot);
            }
            if !is(ALIVE) && has_samples_left() {
                start_path(slot);
            }
            if is(ALIVE) {
                extend_path();
            }
            if is_finished() || !is_ours() {
                break;
            }
        }
        store_sums(slot);
        leave_slot(slot);
    }
}

// Follow the path's ray to the next surface, and gather the light that it meets on the way.
fn extend_path() {
    let hit = trace_path_ray();
    let is_hit = hit.instance != NO_HIT;
    if path.bounces > 0u {
        add_light(path.throughput * lamps_met(select(FAR, hit.t, is_hit), absorption()), path.bounces == 1u);
    }
    if is_hit {
        path.throughput *= exp(-absorption() * hit.t);
    } else {
        add_escaped(sky_light(path.direction));
    }
    keep_hit(hit);
}

// Emission, a sample of the lights, a sample of the BSDF, and Russian roulette.
fn visit_hit(slot: u32) {
    let surface = surface_at_hit(path.instance, path.triangle, path.uv, -path.direction);
    let inputs = read_inputs(surface);
    let crossing = crossing_at(surface, inputs);
    if IS_GROUND {
        add_ground(surface, pixel_of(slot));
    } else {
        add_emitted(emission_met(surface, inputs));
        add_guides(surface, inputs);
    }
    if crossing.is_false {
        pass_false_interface(surface);
    } else if IS_UNLIT || (path.bounces >= job.bounces && !IS_GROUND && !is_pane(surface.instance)) {
        end_path();
    } else {
        let vertex = vertex_at(surface, inputs, crossing);
        let scattered = sample_scattering(vertex, random(FOR_BSDF), random(FOR_REBOUND));
        if HAS_SAMPLED_LIGHTS && (path.bounces < job.bounces || IS_GROUND) && can_be_lit(vertex, scattered) {
            add_sampled_light(vertex, scattered);
        }
        follow(vertex, scattered);
        play_roulette(random(FOR_ROULETTE).x);
    }
    path.vertices++;
}

// Next-event estimation.
fn add_sampled_light(vertex: PathVertex, scattered: Scattered) {
    let chosen = sample_light(vertex.surface.position, random(FOR_LIGHT));
    let light = chosen.light;
    let is_crossing = dot(light.direction, vertex.surface.normal) < 0.0;
    let is_alone = light.is_delta || !can_be_met(chosen.kind, is_crossing);
    let lobes = weighted_scattering(vertex, scattered, light, is_alone);
    let is_seen_through = chosen.kind == SKY && is_crossing && is(SEES_THROUGH);
    let diffuse = path.throughput * lobes.diffuse * light.radiance / light.pdf;
    let specular = path.throughput * lobes.specular * light.radiance * (f32(!is_seen_through) / light.pdf);
    if light.pdf > 0.0 && max3(diffuse + specular) > 0.0 {
        let arriving = light_transmittance(vertex, light, is_crossing);
        add_open_light(diffuse);
        add_lobes(Lobes(diffuse * arriving, specular * arriving), path.bounces == 0u && is_lamp(chosen.kind));
    }
}

// Make the scattered ray the path's own.
fn follow(vertex: PathVertex, scattered: Scattered) {
    let surface = vertex.surface;
    let weight = scattered.weight.diffuse + scattered.weight.specular;
    if path.vertices == 0u {
        path.diffuse_share = scattered.weight.diffuse / max(weight, vec3f(1e-30));
    }
    let is_refraction = max3(scattered.weight.diffuse) == 0.0 && (scattered.is_crossing || is_in_medium());
    set_flag(SEES_THROUGH, is(SEES_THROUGH) && is_refraction);
    set_flag(IS_BLIND, is_blind(scattered.is_crossing));
    path.throughput *= sane_light(weight);
    path.direction = scattered.direction;
    path.origin = leave_surface(surface, scattered.is_crossing, vertex.crossing.is_solid);
    // Shadow rays pass a pane, so the ray that passes one is still the ray that left the vertex before.
    if !(scattered.is_crossing && is_pane(surface.instance)) {
        path.last_vertex = path.origin;
        path.pdf = scattered.pdf;
        path.bounces++;
    }
    if scattered.is_crossing {
        cross_interface(surface, vertex.crossing);
    }
    if IS_GROUND {
        add_open_light(path.throughput * sky_light(path.direction));
    }
}

fn pass_false_interface(surface: Surface) {
    leave_medium(surface.material);
    path.origin = leave_surface(surface, true, false);
    path.last_vertex = path.origin;
    path.pdf = DELTA_PDF;  // a shadow ray would have stopped here
}

fn play_roulette(u: f32) {
    // Radiance is denser inside glass, which the path gets back when it leaves.
    let strength = max3(path.throughput) * medium_ior() * medium_ior();
    let survival = select(f32(strength > 0.0), min(strength / ROULETTE_THROUGHPUT, 1.0), path.bounces > ROULETTE_FROM);
    path.throughput /= max(survival, 1e-30);
    if u >= survival || path.vertices >= MOST_VERTICES || path.bounces > max(job.bounces, u32(IS_GROUND)) {
        end_path();
    }
}
