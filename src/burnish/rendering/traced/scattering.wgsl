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
    var flat = surface;
    flat.normal = surface.face_normal;
    let normal = mapped_normal(surface, inputs.normal, HAS_NORMAL_MAP);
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

fn sample_scattering(vertex: PathVertex, u: vec3f, u_rebound: vec2f) -> Scattered {
    let drawn = bsdf_sample(vertex.bsdf, u);
    let is_crossing = CAN_TRANSMIT && drawn.l.z < 0.0;
    let side = vertex.surface.face_normal * select(1.0, -1.0, is_crossing);
    var scattered = Scattered(normalize(vertex.world_from_local * drawn.l), Lobes(), DELTA_PDF, is_crossing, false);
    if drawn.pdf > 0.0 {
        scattered.weight = scaled(drawn.weight, vec3f(radiance_ratio(vertex, is_crossing)));
        scattered.pdf = select(drawn.pdf, DELTA_PDF, drawn.is_delta);
    }
    if dot(scattered.direction, side) <= 0.0 {
        let l = sample_cosine(u_rebound);
        scattered = Scattered(basis_around(side) * l, scaled(scattered.weight, vertex.color), pdf_cosine(l), is_crossing, true);
    }
    return scattered;
}

fn can_be_lit(vertex: PathVertex, scattered: Scattered) -> bool {
    return !bsdf_is_delta(vertex.bsdf) || scattered.has_rebounded;
}

// The BSDF times the cosine toward a light, weighted against the chance that a scattered ray finds it, unless
// `is_alone`. The one scattered ray is also the estimate of how much rebounds. Lamps with no size light a bump by its
// cosine alone, as they do at the other qualities.
fn weighted_scattering(vertex: PathVertex, scattered: Scattered, light: LightSample, is_alone: bool) -> Lobes {
    let l = light.direction * vertex.world_from_local;
    let is_crossing = l.z < 0.0;
    let value = bsdf_evaluate(vertex.bsdf, l);
    let is_on_its_side = is_crossing == (dot(light.direction, vertex.surface.normal) < 0.0);
    let own = abs(l.z) * radiance_ratio(vertex, is_crossing) * select(mis_weight(light.pdf, value.pdf), 1.0, is_alone);
    let lobes = scaled(value.lobes, vec3f(select(0.0, own, is_on_its_side)));

    let density = saturate(dot(light.direction, vertex.surface.face_normal) * select(1.0, -1.0, scattered.is_crossing)) / PI;
    let rebound = density * select(mis_weight(light.pdf, density), 1.0, is_alone);
    let more = scaled(scattered.weight, vec3f(select(0.0, rebound, scattered.has_rebounded && !light.is_delta)));
    return Lobes(lobes.diffuse + more.diffuse, lobes.specular + more.specular);
}
