// The path that a thread is following (records.py declares it), and its random numbers.

#include "rendering/traced/sampler.wgsl"

@group(0) var<uniform> job: Job;

var<private> path: Path;

const DELTA_PDF = 1e30;  // of a ray that no sample of a light could have given

// Flags.
const ALIVE = 1u;
const IS_BLIND = 2u;        // shadows are off, and its ray meets no surface
const SEES_THROUGH = 4u;    // it has only passed through glass, so it may end on the background
const NEEDS_GUIDES = 8u;    // it has not yet met the surface that guides the denoiser
const HAS_WAVELENGTH = 16u;
const FROM_GROUND = 32u;    // it tells how much light reaches the shadow catcher
const LOST_MEDIA = 64u;     // it has been inside more solids at once than it can remember

// What a vertex needs numbers for. The camera is vertex 0, and has the first two to itself.
const FOR_PIXEL = 0u;
const FOR_LENS = 1u;
const FOR_LIGHT = 2u;
const FOR_BSDF = 3u;
const FOR_ROULETTE = 4u;
const FOR_PATH_OPACITY = 5u;
const FOR_SHADOW_OPACITY = 6u;
const FOR_REBOUND = 7u;
const PURPOSES = 8u;

fn is(flag: u32) -> bool {
    return (path.flags & flag) != 0u;
}

fn set_flag(flag: u32, is_set: bool) {
    path.flags = (path.flags & ~flag) | select(0u, flag, is_set);
}

fn seed_for(purpose: u32) -> u32 {
    return mixed(path.seed, path.vertices * PURPOSES + purpose);
}

fn random(purpose: u32) -> vec3f {
    return sequence_point(seed_for(purpose), path.sample);
}

// The place in the pixel, and the wavelength.
fn pixel_random() -> vec3f {
    return sequence_point(mixed(path.seed, FOR_PIXEL), path.sample);
}

// A pixel's samples are dealt out among its slots, which are neighbours.
fn has_samples_left() -> bool {
    return path.sample < job.samples;
}

fn end_path() {
    path.flags = 0u;
    path.sample += job.lanes;
}

fn is_finished() -> bool {
    return !is(ALIVE) && !has_samples_left();
}

// Between two steps, a path that is alive is always waiting at a surface.
fn has_hit() -> bool {
    return is(ALIVE);
}

fn keep_hit(hit: RayHit) {
    path.instance = hit.instance;
    path.triangle = hit.triangle;
    path.uv = hit.uv;
    if hit.instance == NO_HIT {
        end_path();
    }
}
