// The sums of a slot's paths. They are added in the order of the samples, so no batching changes their last bit.
// sums.py says where each channel lies, and leaves out those that are not wanted.

#include "rendering/gpu_scene/ground.wgsl"
#include "rendering/traced/scattering.wgsl"

#slot fn load_sums(slot: u32)
#slot fn store_sums(slot: u32)

@group(0) var<storage, read_write> slot_sums: array<vec4f>;

const BRIGHTEST = 1e30;  // sums of a million samples stay finite
const MIRROR_ROUGHNESS = 0.2;

var<private> sums: Sums;

// A user's model may return anything. Testing the bits is safe from compilers that assume there is no NaN.
fn sane_light(light: vec3f) -> vec3f {
    let is_number = (bitcast<vec3u>(light) & vec3u(0x7fffffffu)) <= vec3u(0x7f800000u);
    return clamp(select(vec3f(0.0), light, is_number), vec3f(0.0), vec3f(BRIGHTEST));
}

// What is left of `light` under the `clamp` option.
fn allowed(light: vec3f) -> vec3f {
    let sane = sane_light(light);
    let kept = sane * select(1.0, path.allowance / max3(sane), max3(sane) > path.allowance);
    path.allowance = max(path.allowance - max3(kept), 0.0);
    return kept;
}

fn add_to_pixel(light: vec3f, background_share: f32) {
    sums.light += vec4f(light, background_share);
    sums.subset += vec4f(light, background_share) * f32((firstLeadingBit(path.sample) & 1u) == 0u);
}

fn add_split(light: vec3f, diffuse_share: vec3f, is_direct: bool) {
    if HAS_GROUND && is(FROM_GROUND) {
        sums.ground.z += luminance(sane_light(light));
        return;
    }
    let kept = allowed(light);
    add_to_pixel(kept, 0.0);
    let diffuse = vec4f(kept * diffuse_share, 0.0);
    let specular = vec4f(kept, 0.0) - diffuse;
    sums.direct_diffuse += diffuse * f32(is_direct);
    sums.direct_specular += specular * f32(is_direct);
    sums.indirect_diffuse += diffuse * f32(!is_direct);
    sums.indirect_specular += specular * f32(!is_direct);
}

// Light counts as diffuse or specular by the way that it left the first surface.
fn add_light(light: vec3f, is_direct: bool) {
    add_split(light, path.diffuse_share, is_direct);
}

fn add_lobes(lobes: Lobes, is_direct: bool) {
    let light = lobes.diffuse + lobes.specular;
    let own_share = saturate(sane_light(lobes.diffuse / max(light, vec3f(1e-30))));
    add_split(light, select(path.diffuse_share, own_share, path.vertices == 0u), is_direct);
}

fn add_emitted(light: vec3f) {
    if path.vertices > 0u {
        add_light(path.throughput * light, false);
    } else {
        let kept = allowed(path.throughput * light);
        add_to_pixel(kept, 0.0);
        sums.emission += vec4f(kept, 0.0);
    }
}

// The background shows through the shadow catcher. The rest of the path tells how much of it the shadow takes.
fn add_ground(surface: Surface, pixel: vec2f) {
    let at_border = select(1.0, border_fade(pixel + 0.5, vec2f(job.size)), job.fades_ground != 0u);
    add_to_pixel(vec3f(0.0), 1.0);
    sums.ground.x += job.ground_strength * ground_fade(surface.uv0[0]) * at_border;
    path.flags = ALIVE | FROM_GROUND;
}

// What would reach the ground if there were no scene.
fn add_open_light(light: vec3f) {
    if IS_GROUND {
        sums.ground.y += luminance(sane_light(light));
    }
}

// The fourth number of `light` counts what the background shows through. One alpha cannot tint the background, so
// the rest of a coloured path shows the sky, or the background's own colour if it has one.
fn add_escaped(sky: vec3f) {
    if path.vertices == 0u {
        add_to_pixel(vec3f(0.0), 1.0);
        return;
    }
    let clear = select(0.0, saturate(-max3(-path.throughput)), is(SEES_THROUGH));
    let behind = select(sky, job.background.rgb, is(SEES_THROUGH) && job.background.a > 0.0);
    add_to_pixel(vec3f(0.0), clear);
    add_light((path.throughput - clear) * behind, false);
    if is(NEEDS_GUIDES) {
        sums.albedo += vec4f(saturate((path.throughput - clear) * behind), 0.0);
    }
}

// A mirror or a clear glass shows other surfaces, so it is they that guide the denoiser.
fn add_guides(surface: Surface, inputs: Inputs) {
    if is(NEEDS_GUIDES) && (IS_UNLIT || !is_all_specular(inputs) || described(inputs).roughness > MIRROR_ROUGHNESS) {
        sums.albedo += vec4f(saturate(path.throughput * max(inputs.color, inputs.settings.emissive)), 0.0);
        sums.normal += vec4f(mapped_normal(surface, inputs.normal, HAS_NORMAL_MAP), 0.0);
        set_flag(NEEDS_GUIDES, false);
    }
}
