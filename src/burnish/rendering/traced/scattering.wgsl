// A material's BSDF in world space, on a surface whose shading normal need not be that of its triangle.
//
// A tilted BSDF sends some rays to the wrong side of the triangle. To follow them would leak light, and to drop them
// would lose it. On a real bump they would land on the surface beside it, so here they rebound as from a matte one.

#include "rendering/emitters/sample.wgsl"
#include "rendering/traced/hit.wgsl"
#include "rendering/traced/media.wgsl"
#include "shading/frame.wgsl"

// Whether a material is mostly metal or glass. kernels.py writes it for each model.
#slot fn is_all_specular(inputs: Inputs) -> bool

// Interpolated normals can send a ray round the inside of a coarse ball for ever, which would lose its light. So after
// this many bounces, it meets the inside of a solid as the flat facets that it has. Its bumps stay, since they free it too.
const SMOOTH_BOUNCES = 8u;

struct PathVertex {
    surface: Surface,
    crossing: Crossing,
    world_from_local: mat3x3f,
    bsdf: Bsdf,
    color: vec3f,
}

struct Scattered {
    direction: vec3f,
    weight: Lobes,      // the BSDF times the cosine, over the density
    pdf: f32,
    is_crossing: bool,
    has_rebounded: bool,
}

fn vertex_at(surface: Surface, inputs: Inputs, crossing: Crossing) -> PathVertex {
    under_traced_light = true;
    var flat = surface;
    flat.normal = surface.face_normal;
    let may_be_trapped = crossing.is_solid && !surface.is_front && path.bounces >= SMOOTH_BOUNCES;
    var smooth_or_flat = surface;
    smooth_or_flat.normal = select(surface.normal, surface.face_normal, may_be_trapped);
    let normal = mapped_normal(smooth_or_flat, inputs.normal, HAS_NORMAL_MAP);
    let frame = shading_frame(surface, select(normal, reflecting_normal(flat, normal), is_all_specular(inputs)));
    var coat_normal = vec3f(0.0, 0.0, 1.0);
    if HAS_CLEARCOAT && (HAS_NORMAL_MAP || HAS_COAT_NORMAL_MAP) {
        coat_normal = reflecting_normal(flat, mapped_normal(surface, inputs.coat_normal, HAS_COAT_NORMAL_MAP)) * frame;
    }
    let bsdf = bsdf_prepare(inputs.parameters, above_horizon(surface.view * frame), crossing.boundary, coat_normal);
    return PathVertex(surface, crossing, frame, bsdf, saturate(inputs.color));
}

fn scaled(lobes: Lobes, factor: vec3f) -> Lobes {
    return Lobes(lobes.diffuse * factor, lobes.specular * factor);
}

// The BSDF gives shares of energy. A beam that enters a denser solid narrows, so its radiance grows.
fn radiance_ratio(vertex: PathVertex, is_crossing: bool) -> f32 {
    let eta = vertex.crossing.boundary.eta;
    return select(1.0, 1.0 / (eta * eta), is_crossing && vertex.crossing.is_solid);
}

// The share of matte light that other bumps let pass, as microfacets of this one's slope would (Conty Estevez et al. 2019).
fn past_bumps(vertex: PathVertex, direction: vec3f) -> f32 {
    let cosines = max(abs(vertex.surface.normal * mat2x3f(vertex.world_from_local[2], direction)), vec2f(1e-3));
    let tangents_squared = max(1.0 / (cosines * cosines) - 1.0, vec2f(0.0));
    return select(1.0, 2.0 / (1.0 + sqrt(1.0 + saturate(0.125 * tangents_squared.x) * tangents_squared.y)), HAS_NORMAL_MAP);
}

// A rebound is a cosine lobe round the shading normal. What of it lies under the triangle is mirrored back out.
fn rebound_pdf(vertex: PathVertex, direction: vec3f, side: f32) -> f32 {
    let both = mat2x3f(direction, reflect(direction, vertex.surface.face_normal));
    let cosines = saturate(side * vertex.world_from_local[2] * both);
    return select(0.0, (cosines.x + cosines.y) / PI, side * dot(direction, vertex.surface.face_normal) > 0.0);
}

fn sample_scattering(vertex: PathVertex, u: vec3f, u_rebound: vec3f) -> Scattered {
    let drawn = bsdf_sample(vertex.bsdf, u);
    let is_crossing = CAN_TRANSMIT && drawn.l.z < 0.0;
    let side = select(1.0, -1.0, is_crossing);
    let outward = side * vertex.surface.face_normal;
    let direction = normalize(vertex.world_from_local * drawn.l);
    var weight = Lobes();
    if drawn.pdf > 0.0 {
        weight = scaled(drawn.weight, vec3f(radiance_ratio(vertex, is_crossing)));
    }
    let passing = select(vec2f(past_bumps(vertex, direction), 1.0), vec2f(0.0), dot(direction, outward) <= 0.0);
    let peaks = vec2f(max3(weight.diffuse), max3(weight.specular)) + 1e-20;
    let chance = select(dot(passing, peaks) / (peaks.x + peaks.y), 1.0, passing.x == 1.0);
    if u_rebound.z < chance {
        let kept = Lobes(weight.diffuse * (passing.x / chance), weight.specular / chance);
        return Scattered(direction, kept, select(drawn.pdf, DELTA_PDF, drawn.is_delta), is_crossing, false);
    }
    var rebound = vertex.world_from_local * sample_cosine(u_rebound.xy) * side;
    rebound -= 2.0 * min(dot(rebound, outward), 0.0) * outward;
    let stopped = (1.0 - passing) / (1.0 - chance);
    let kept = scaled(Lobes(weight.diffuse * stopped.x, weight.specular * stopped.y), vertex.color);
    return Scattered(rebound, kept, rebound_pdf(vertex, rebound, side), is_crossing, true);
}

fn can_be_lit(vertex: PathVertex, scattered: Scattered) -> bool {
    return !bsdf_is_delta(vertex.bsdf) || scattered.has_rebounded;
}

// The BSDF times the cosine toward a light, weighted against the chance that a scattered ray finds it, unless
// `is_alone`. The one scattered ray is also the estimate of how much rebounds. Lamps with no size light a bump by its
// cosine alone, as they do at the other qualities.
fn weighted_scattering(vertex: PathVertex, scattered: Scattered, light: LightSample, is_alone: bool) -> Lobes {
    let l = light.direction * vertex.world_from_local;
    let is_crossing = CAN_TRANSMIT && l.z < 0.0;
    under_traced_light = !light.is_delta;
    let value = bsdf_evaluate(vertex.bsdf, l);
    under_traced_light = true;
    let is_on_its_side = is_crossing == (dot(light.direction, vertex.surface.normal) < 0.0);
    let own = abs(l.z) * radiance_ratio(vertex, is_crossing) * select(mis_weight(light.pdf, value.pdf), 1.0, is_alone);
    var lobes = scaled(value.lobes, vec3f(select(0.0, own, is_on_its_side)));
    lobes.diffuse *= select(past_bumps(vertex, light.direction), 1.0, light.is_delta);

    let density = rebound_pdf(vertex, light.direction, select(1.0, -1.0, scattered.is_crossing));
    let rebound = density * select(mis_weight(light.pdf, density), 1.0, is_alone);
    let more = scaled(scattered.weight, vec3f(select(0.0, rebound, scattered.has_rebounded && !light.is_delta)));
    return Lobes(lobes.diffuse + more.diffuse, lobes.specular + more.specular);
}
