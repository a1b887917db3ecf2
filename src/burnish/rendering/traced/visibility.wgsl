// The tracer's rays: where they start, and which surfaces stop them.

#include "rendering/traced/camera.wgsl"
#include "rendering/traced/scattering.wgsl"

const MASK_OBJECT = MASK_OPAQUE | MASK_CUT_OUT | MASK_BLENDED | MASK_GLASS;
const SHORT_OF_THE_LIGHT = 0.9999;  // a lamp may lie flush with a ceiling
const TERMINATOR_COSINE = 0.3;

// What `stops_ray` needs to know about the ray that is being traced.
var<private> is_camera_ray: bool;
var<private> opacity_seed: u32;
var<private> skipped_face: vec2u = vec2u(NO_HIT);  // an instance, and 1 for its front faces or 0 for its back faces

// The camera does not see the back of a single-sided surface, as at the other qualities. Light does, so none leaks.
// A blended surface stops a ray with a chance of its opacity. A path meets a blended solid whole or not at all, or
// it would leave one that it had never entered.
fn stops_ray(instance: u32, instance_mask: u32, triangle: u32, uv: vec2f, is_front: bool) -> bool {
    let is_culled = is_camera_ray && !is_front && (instance_mask & (MASK_DOUBLE_SIDED | MASK_VOLUME)) == 0u;
    var stops = !is_culled && !(HAS_SOLIDS && all(vec2u(instance, u32(is_front)) == skipped_face));
    if HAS_TWINS {
        stops &= !is_back_of_twin(instance, instance_mask, triangle, is_front);
    }
    if HAS_ALPHA && (instance_mask & MASK_HAS_ALPHA) != 0u {
        let is_solid = HAS_SOLIDS && (instance_mask & MASK_VOLUME) != 0u;
        let seed = select(mixed(mixed(opacity_seed, instance), triangle), mixed(~path.seed, instance), is_solid);
        stops &= sequence_point(seed, path.sample).x < opacity_of_hit(instance, triangle, uv);
    }
    return stops;
}

// Where a ray starts. One that crosses into or out of a solid starts before the surface, and skips that solid's like
// faces. So it cannot jump a surface that touches this one, such as the wine's or the table's. At that second surface
// it does jump, or it would go to and fro between the two.
fn leave_surface(surface: Surface, is_crossing: bool, is_solid: bool) -> vec3f {
    let corners = corners_of(surface);
    let before = offset_origin(surface.position, surface.face_normal, surface.view, corners);
    let is_second = dot(path.origin - surface.position, surface.face_normal) < 4.0 * dot(before - surface.position, surface.face_normal);
    let skips = is_crossing && is_solid && !is_second;
    skipped_face = select(vec2u(NO_HIT), vec2u(surface.instance, u32(surface.is_front)), skips);
    return select(before, offset_origin(surface.position, -surface.face_normal, -surface.view, corners), is_crossing && !skips);
}

// Without shadows, objects neither block nor reflect each other. They are still seen through glass.
fn is_blind(is_crossing: bool) -> bool {
    return job.has_shadows == 0u && !is_crossing && !is_in_medium();
}

fn trace_path_ray() -> RayHit {
    is_camera_ray = path.vertices == 0u;
    opacity_seed = seed_for(FOR_PATH_OPACITY);
    skipped_face = select(skipped_face, vec2u(NO_HIT), is_camera_ray);
    let mask = select(select(MASK_OBJECT, 0u, is(IS_BLIND)), MASK_OBJECT | MASK_GROUND, is_camera_ray);
    return closest_hit(path.origin, path.direction, select(FAR, camera_reach, is_camera_ray), mask);
}

// The share of light that passes from `origin` to `reach` times `way` from there.
fn clear_share(origin: vec3f, way: vec3f, reach: f32) -> vec3f {
    if !HAS_PANES {
        return vec3f(f32(!any_hit(origin, way, reach, MASK_OBJECT)));
    }
    let direction = normalize(way);
    var share = vec3f(1.0);
    var start = origin;
    while max3(share) > 1e-6 {
        let hit = closest_hit(start, direction, reach * length(way) - distance(start, origin), MASK_OBJECT);
        if hit.instance == NO_HIT {
            return share;
        }
        let traits = traits_of(hit.instance);
        let pane = surface_at_hit(hit.instance, hit.triangle, hit.uv, -direction);
        let cosine = max(dot(pane.normal, pane.view), LEAST_N_DOT_V);
        share *= traits.pane_tint * (1.0 - f_exact(cosine, max(traits.pane_ior, 1e-3) / medium_ior()));
        if HAS_STAINED_PANES && emitter_word(job.pane_maps, hit.instance) != NO_EMITTER {
            share *= saturate(color_map_at_hit(emitter_word(job.pane_maps, hit.instance), hit.instance, hit.triangle, hit.uv));
        }
        start = leave_surface(pane, true, false);
    }
    return vec3f(0.0);
}

// The share of a light's sample that reaches a vertex.
//
// Facets would cast jagged shadows on each other where a curved surface turns from the light. Where the camera sees
// that, the shadow ray starts on the curved surface instead, if nothing lies between the two.
fn light_transmittance(vertex: PathVertex, light: LightSample, is_crossing: bool) -> vec3f {
    let surface = vertex.surface;
    let is_far = light.distance >= FAR;
    var share = vec3f(1.0);
    if HAS_SOLIDS && !is_far {
        share = exp(-select(absorption(), absorption_beyond(surface, vertex.crossing), is_crossing) * light.distance);
    }
    if light.distance == 0.0 || is_blind(is_crossing) {
        return share;
    }
    is_camera_ray = false;
    opacity_seed = seed_for(FOR_SHADOW_OPACITY);
    var origin = leave_surface(surface, is_crossing, vertex.crossing.is_solid);
    let lift = (surface.smooth_position - surface.position) * saturate(1.0 - dot(surface.face_normal, light.direction) / TERMINATOR_COSINE);
    let is_lifted = path.pdf == DELTA_PDF && !is_crossing && dot(lift, surface.face_normal) > distance(origin, surface.position);
    for (var leg = u32(!is_lifted); leg < 2u; leg++) {
        let to_light = select(surface.position - origin + light.direction * light.distance, light.direction, is_far);
        let way = select(to_light, lift, leg == 0u);
        share *= clear_share(origin, way, select(select(SHORT_OF_THE_LIGHT, FAR, is_far), 1.0, leg == 0u));
        origin += way;
    }
    return share;
}
