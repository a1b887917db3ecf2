// What the bake's kernels share. A surfel is a node as it now lies in the world; a finish is its material.

#include "wgsl/threads.wgsl"
#include "rendering/raster/probes/nodes.wgsl"
#include "rendering/raster/probes/probe.wgsl"

@group(0) var<uniform> bake: Bake;
@group(0) var surfels: texture_2d<u32>;
@group(0) var finishes: texture_2d<u32>;

struct Surfel {
    position: vec3f,  // lifted off its triangle
    normal_word: u32,
    face_normal: vec3f,
    spacing: f32,     // to its neighbours
    color: u32,       // which of `colors` interleaved sets of rays it traces
    colors: u32,
    instance: u32,
    is_back: bool,
}

fn surfel_texels(s: Surfel) -> array<vec4u, 2> {
    let face = pack2x16snorm(octahedral_from_direction(s.face_normal));
    let pattern = s.color | s.colors << 8u | u32(s.is_back) << 16u;
    return array(vec4u(bitcast<vec3u>(s.position), s.normal_word), vec4u(face, bitcast<u32>(s.spacing), pattern, s.instance));
}

fn load_surfel(node: u32) -> Surfel {
    let a = table_texel(surfels, 2u * node);
    let b = table_texel(surfels, 2u * node + 1u);
    let face_normal = direction_from_octahedral(unpack2x16snorm(b.x));
    return Surfel(bitcast<vec3f>(a.xyz), a.w, face_normal, bitcast<f32>(b.y), b.z & 255u, b.z >> 8u & 255u, b.w, b.z >> 16u != 0u);
}

struct Finish {
    albedo: vec3f,
    scattered: f32,  // the share of direct light that it spreads widely. A mirror sends it one way.
    emission: vec3f,
    passed: vec3f,   // by one face of its glass, leaving out Fresnel's reflection
    roughness: f32,
    ior: f32,        // 1 for a thin wall, which bends nothing
}

// The floor's tiles all take the finish of the floor's first probe, which reads its maps at their coarsest.
fn load_finish(probe: u32) -> Finish {
    let texel = table_texel(finishes, select(probe, bake.floor_finish, probe >= probe_set.first_floor_probe));
    let roots = unpack4x8unorm(texel.x);
    let glass = unpack4x8unorm(texel.z);
    return Finish(roots.rgb * roots.rgb, roots.a, unpack_light(texel.y), glass.rgb, glass.a, bitcast<f32>(texel.w));
}

// Interleaved sampling (Keller and Heidrich 2001): neighbours shift one pattern by different amounts, so that their
// mean is free of noise. These shifts are a small lattice of the unit square.
fn shift_of(surfel: Surfel) -> vec2f {
    return (vec2f(vec2u(surfel.color, surfel.color * (surfel.colors / 2u) % surfel.colors)) + 0.5) / f32(surfel.colors);
}

// A Fibonacci spiral, even over the hemisphere.
fn ray_height(shift: vec2f, ray: u32, rays: u32) -> f32 {
    return (f32(ray) + shift.x) / f32(rays);
}

fn ray_direction(shift: vec2f, ray: u32, rays: u32) -> vec3f {
    let z = ray_height(shift, ray, rays);
    let angle = 2.0 * PI * fract(f32(ray) * 0.618034 + shift.y);
    return vec3f(sqrt(1.0 - z * z) * vec2f(cos(angle), sin(angle)), z);
}

// A ray under the flat face tells nothing, so the others stand in for it.
fn over_the_face(surfel: Surfel, direction: vec3f) -> f32 {
    return saturate(30.0 * dot(surfel.face_normal, direction));
}

// A ray over the hemisphere leaves two words. The first is these flags above the probe that it met, and its length
// above those. The second is the light that this probe emits, or the tint of the glass that an escaping ray passed.
const MET_PROBE = 0x3fffffu;
const MET_BARE_BACK = 1u << 22u;  // a side that has no probes
const MET_INSIDE = 1u << 23u;     // the back of another instance, so that the ray may have started inside it
const MET_WALL = 1u << 24u;
const UNDER_FACE = 1u << 25u;
const ESCAPED = 1u << 26u;
const LENGTH_SHIFT = 27u;

// In half octaves, from a sixteenth of the probes' spacing.
fn length_code(in_spacings: f32) -> u32 {
    return u32(clamp(2.0 * log2(max(in_spacings, 1e-9)) + 8.5, 0.0, 31.0));
}

fn ray_slot(probe: u32, ray: u32) -> u32 {
    return ray * probe_set.probes + probe;
}

// What survey.wgsl learns from a probe's first rays.
struct Sight {
    rays: u32,
    trust: f32,
    wall: vec2u,
    room: f32,  // the harmonic mean of the distances to what it sees, in spacings
    open: f32,
}
