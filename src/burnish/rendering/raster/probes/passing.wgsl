// What a bake's ray passes on its way: cut-outs, blended surfaces and glass.

#include "rendering/gpu_scene/surface.wgsl"
#include "rendering/raster/probes/surfel.wgsl"

const BLOCKERS = MASK_OPAQUE | MASK_CUT_OUT | MASK_BLENDED | MASK_GLASS;

var<private> ray_chance: f32;  // a surface that is less opaque than this lets the ray by
var<private> ray_tint: vec3f;
var<private> ray_fresnel: f32;  // 1 where glass's reflection counts as lost
var<private> ray_heading: vec3f;
var<private> ray_turn: vec3f;   // about how far solid glass would have bent it, in radians

fn start_ray(heading: vec3f, chance: f32, loses_reflections: bool) {
    ray_heading = heading;
    ray_chance = chance;
    ray_fresnel = f32(loses_reflections);
    ray_tint = vec3f(1.0);
    ray_turn = vec3f(0.0);
}

// The probe that speaks for a node, which may be a follower. Both are counted within the layout.
fn probe_in_layout(placement: Placement, node: u32) -> u32 {
    return select(0u, load_anchor_at(placement.first_anchor + node * ANCHOR_TEXELS).probe, placement.probes > 0u);
}

fn nodes_at(placement: Placement, triangle: u32, uv: vec2f) -> NearNodes {
    return near_in_layout(placement, triangle, vec3f(1.0 - uv.x - uv.y, uv));
}

fn finish_at(instance: u32, triangle: u32, uv: vec2f) -> Finish {
    let placement = load_placement(instance);
    return load_finish(placement.first_probe + probe_in_layout(placement, nearest_of(nodes_at(placement, triangle, uv))));
}

// Schlick's approximation for an index of 1.5, which is near enough for a shadow.
fn reflected_by_glass(cosine: f32) -> f32 {
    let slant = 1.0 - abs(cosine);
    return 0.04 + 0.96 * slant * slant * slant * slant * slant;
}

fn is_there(instance: u32, instance_mask: u32, triangle: u32, uv: vec2f, is_front: bool) -> bool {
    // Each layer draws its own lot.
    let lot = select(0.0, fract(ray_chance + 0.618034 * f32(2u * instance + u32(is_front))), SCENE_HAS_ALPHA);
    return opacity_along_rays(instance, instance_mask, triangle, uv, is_front) > lot;
}

// Whether a face stops a ray that goes straight. Glass does not: it tints the ray.
fn stops_straight_ray(instance: u32, instance_mask: u32, triangle: u32, uv: vec2f, is_front: bool) -> bool {
    let is_met = is_there(instance, instance_mask, triangle, uv, is_front);
    if SCENE_HAS_GLASS && is_met && (instance_mask & MASK_GLASS) != 0u {
        let finish = finish_at(instance, triangle, uv);
        let normal = winding_normal(world_corners(scene_triangle(triangle_id(instance, triangle))), ray_heading);
        let cosine = dot(normal, ray_heading);
        ray_tint *= finish.passed * (1.0 - reflected_by_glass(cosine) * ray_fresnel);
        // The two faces of a slab cancel, and those of a lens or a prism add up.
        ray_turn += (normal - ray_heading * cosine) * (finish.ior - 1.0);
        return false;
    }
    return is_met;
}

// Light from a small source that solid glass bends is carried by photons (see caustics.wgsl), and the rest by straight
// rays. Some always goes straight, because the colour of a shadow on the ground is taken from that part.
fn straight_share(turn: vec3f) -> f32 {
    return mix(0.15, 1.0, exp2(-60.0 * dot(turn, turn)));
}
