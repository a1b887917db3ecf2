// The slots of trace.wgsl where emitters get rays of their own. Those rays and the ones over the hemisphere share
// an emitter's light by multiple importance sampling, so that small and large emitters both come out smooth.

#include "rendering/emitters/sample.wgsl"

fn toward_emitter(surfel: Surfel, u: vec3f) -> LightRay {
    let point = sample_emitter_point(surfel.position, u);
    let offset = point.position - surfel.position;
    let direction = normalize_or(offset, surfel.face_normal);
    let facing = -dot(point.normal, direction);
    let density = f32(bake.emitter_rays) * point.density * dot(offset, offset) / max(abs(facing), 1e-9);
    let shines = (facing > 0.0 || point.is_double_sided) && density > 0.0;
    let light = point.radiance * (mis_weight(density, f32(bake.rays) / (2.0 * PI)) / (PI * max(density, 1e-30)));
    return LightRay(direction, 0.999 * length(offset), select(vec3f(0.0), light, shines));
}

// An enclosed probe has more rays, but its shares must still add up with those of the rays above.
fn share_of_emission(surfel: Surfel, direction: vec3f, hit: RayHit) -> f32 {
    let corners = world_corners(scene_triangle(triangle_id(hit.instance, hit.triangle)));
    let per_area = emitter_point_density(surfel.position, hit.instance, hit.triangle, hit.uv);
    let density = f32(bake.emitter_rays) * per_area * hit.t * hit.t / max(abs(dot(area_and_normal(corners).xyz, direction)), 1e-9);
    return mis_weight(f32(bake.rays) / (2.0 * PI), density);
}
