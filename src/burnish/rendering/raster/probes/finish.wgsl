// Evaluate one bin's materials at its probes.

#include "rendering/gpu_scene/surface.wgsl"
#include "rendering/raster/probes/surfel.wgsl"

// Written by kernels.py: what one face of its glass passes head-on, were it not for Fresnel's reflection.
#slot fn glass_passes(inputs: Inputs) -> vec3f
// Likewise: 1 if it has a plastic's gloss over its colour, and 0 if it is matte.
#slot fn reflects_gloss(inputs: Inputs) -> f32
// And its index of refraction, if it has glass.
#slot fn glass_ior(inputs: Inputs) -> f32
#slot const IS_UNLIT

@group(0) var new_finishes: texture_storage_2d<rgba32uint, write>;
@group(3) var<uniform> probe_range: vec4u;

const DIELECTRIC_GLOSS = 0.06;  // about what the coat of a plastic reflects, over all angles

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let probe = min(probe_range.x + thread_index(thread), probe_range.y - 1u);
    let owner = load_owner(probe);
    let anchor = load_anchor_at(owner.anchor);
    let triangle = scene_triangle(triangle_id(owner.instance, anchor.triangle));
    let corners = world_corners(triangle);
    let uv = unpack2x16unorm(anchor.weights);
    // Maps are read over the patch that the probe stands for.
    let patch_size = load_placement(owner.instance).spacing * select(1.0, 1e3, owner.instance == probe_set.floor.instance);
    let steps = patch_size / max(vec2f(distance(corners[1], corners[0]), distance(corners[2], corners[0])), vec2f(1e-4 * patch_size));
    let weights = mat3x3f(vec3f(1.0 - uv.x - uv.y, uv), vec3f(-1.0, 1.0, 0.0) * steps.x, vec3f(-1.0, 0.0, 1.0) * steps.y);
    let inputs = read_inputs(surface_at(triangle, weights, winding_normal(corners, vec3f(0.0, 1.0, 0.0)), false));
    let look = described(inputs);

    let color = saturate(inputs.color);
    let gloss = DIELECTRIC_GLOSS * (1.0 - look.metallic) * reflects_gloss(inputs);
    let albedo = select(color + (1.0 - color) * gloss, vec3f(0.0), IS_UNLIT);
    // Spreading what a mirror reflects of a sun would make all that is near it glow.
    let scattered = 1.0 - look.metallic * (1.0 - smoothstep(0.1, 0.3, look.roughness));
    let emission = inputs.settings.emissive + select(vec3f(0.0), inputs.color, IS_UNLIT);
    let settings = inputs.settings;
    let half_depth = select(0.0, 0.5 * settings.thickness * object_scale(triangle.object) / settings.attenuation_distance, settings.attenuation_distance > 0.0);
    let passed = glass_passes(inputs) * pow(max(settings.attenuation_color, vec3f(1e-30)), vec3f(half_depth));
    let ior = select(1.0, glass_ior(inputs), settings.thickness > 0.0);
    let texel = vec4u(pack4x8unorm(vec4f(sqrt(albedo), scattered)), pack_light(emission), pack4x8unorm(vec4f(passed, look.roughness)), bitcast<u32>(ior));
    textureStore(new_finishes, table_place(probe), texel);
}
