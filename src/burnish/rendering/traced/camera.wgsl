// Where paths begin.

#include "rendering/traced/path.wgsl"

@group(0) var<uniform> view_lens: Lens;

var<private> camera_reach: f32;

// Its top left corner.
fn pixel_of(slot: u32) -> vec2f {
    let pixel = job.first_pixel + slot / job.lanes;
    return vec2f(vec2u(pixel % job.size.x, pixel / job.size.x));
}

fn start_path(slot: u32) {
    path.vertices = 0u;
    let place = pixel_of(slot) + pixel_random().xy;
    let ray = lens_ray(view_lens, place, random(FOR_LENS).xy);
    path.origin = ray.origin;
    path.last_vertex = ray.origin;
    path.direction = ray.direction;
    camera_reach = ray.reach;
    path.pdf = DELTA_PDF;
    path.throughput = vec3f(1.0);
    path.allowance = job.clamp;
    path.bounces = 0u;
    path.flags = ALIVE | NEEDS_GUIDES | select(0u, SEES_THROUGH, HAS_GLASS && job.sees_through != 0u);
    path.media = vec4u(NO_MEDIUM);
    path.iors = vec4f(1.0);
}
