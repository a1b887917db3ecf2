// How `pbr` answers each kind of light. Lamps get exactly its BRDF, and the environment gets the split sum.

#include "shading/disc.wgsl"
#include "shading/frame.wgsl"
#include "shading/reflection.wgsl"

struct Response {
    frame: mat3x3f,
    base: Base,
    roughness: f32,
    ior: f32,
    coat_frame: mat3x3f,
    coat: Coat,
}

fn response_of(surface: Surface, inputs: Inputs, normal: vec3f) -> Response {
    let p = inputs.parameters;
    var response: Response;
    response.frame = shading_frame(surface, normal);
    response.base = prepare_base(p, above_horizon(surface.view * response.frame));
    response.roughness = p.roughness;
    response.ior = select(1e3, p.ior, p.ior > 0.0);  // glTF writes an infinite index as 0
    if HAS_CLEARCOAT {
        response.coat_frame = shading_frame(surface, mapped_normal(surface, inputs.coat_normal, HAS_COAT_NORMAL_MAP));
        response.coat = coat_of(p.clearcoat, p.clearcoat_roughness, above_horizon(surface.view * response.coat_frame));
    }
    return response;
}

fn emission_left(response: Response) -> f32 {
    return select(1.0, 1.0 - coat_albedo(response.coat, response.coat.v.z), HAS_CLEARCOAT);
}

// Both layers with their cosines, for a disc of light. A lamp is a disc with no radius and no spread.
// `shares` scale the highlights of the base and of the coat.
fn disc_response(surface: Surface, response: Response, toward: vec3f, radius: f32, spread: f32, shares: vec2f) -> Lobes {
    let base = response.base;
    let l = toward * response.frame;
    let cosine = select(max(l.z, 0.0), disc_cosine(l.z, radius), radius > 0.0);
    let d = d_ggx_over_disc(along_stretch(base, l), along_stretch(base, base.v), base.alpha, radius, spread);
    var lobes = base_lobes(base, above_horizon(vec3f(l.xy, cosine)), d * shares.x);
    var weight = cosine * in_front(surface, toward);
    var on_top = vec3f(0.0);
    if HAS_CLEARCOAT {
        let coat = response.coat;
        let coat_l = toward * response.coat_frame;
        let coat_cosine = select(max(coat_l.z, 0.0), disc_cosine(coat_l.z, radius), radius > 0.0);
        let coat_d = d_ggx_over_disc(coat_l, coat.v, vec2f(coat.table.alpha), radius, spread);
        on_top = coat_lobe(coat, above_horizon(vec3f(coat_l.xy, coat_cosine)), coat_d * shares.y) * coat_cosine;
        weight *= under_coat(coat, coat_cosine);
    }
    return Lobes(lobes.diffuse * weight, lobes.specular * weight + on_top);
}

fn lamp_response(surface: Surface, response: Response, toward: vec3f) -> Lobes {
    var lobes = disc_response(surface, response, toward, 0.0, 0.0, vec2f(1.0));
    if HAS_TRANSMISSION {
        lobes.specular += lamp_through(response, toward * response.frame);
    }
    return lobes;
}

// KHR_materials_transmission: a lamp behind a thin wall is seen as its mirror image would be reflected.
fn lamp_through(response: Response, l: vec3f) -> vec3f {
    let base = response.base;
    let image = above_horizon(vec3f(l.xy, -l.z));
    let alpha = alpha_from_roughness(refraction_roughness(response));
    let microfacets = d_ggx(half_vector(image, base.v), alpha) * v_smith_correlated(image.z, base.v.z, alpha);
    return base.body * (base.transmission * microfacets * max(-l.z, 0.0) * base_left(response));
}

// An index of 1 bends nothing, so it blurs nothing.
fn refraction_roughness(response: Response) -> f32 {
    return response.roughness * sqrt(saturate(2.0 * response.ior - 2.0));
}

fn sheen_share(base: Base) -> vec3f {
    return base.sheen.color * select(0.0, min(sheen_albedo(base.sheen, base.v.z), 1.0), HAS_SHEEN_COLOR);
}

// What the coat and the sheen leave for the base, toward the viewer.
fn base_left(response: Response) -> f32 {
    return emission_left(response) * (1.0 - max3(sheen_share(response.base)));
}

// The albedo of a single bounce. A film's colour is taken where the lobe is centred.
fn gloss_albedo(base: Base) -> vec3f {
    let reflector = base_reflector(base);
    let albedo = single_bounce_albedo(reflector, base.toward_view);
    if !HAS_IRIDESCENCE {
        return albedo;
    }
    let kept = 1.0 - base.toward_view.loss;
    let cosine = 1.0 - pow(clamp(base.toward_view.edge / kept, 1e-10, 1.0), 0.2);
    return base_fresnel(base, cosine) * kept;
}

fn environment_response(surface: Surface, response: Response, blocking: Blocking, occlusion: f32) -> Lobes {
    let base = response.base;
    let normal = response.frame[2];
    let ambient = blocked_diffuse(blocking, normal, environment_diffuse(normal));
    let stretched = mat3x3f(
        response.frame * from_stretch(base, vec3f(1.0, 0.0, 0.0)),
        response.frame * from_stretch(base, vec3f(0.0, 1.0, 0.0)),
        normal,
    );
    let gloss = lobe_light(blocking, stretched, along_stretch(base, base.v), base.alpha, HAS_ANISOTROPY);
    let multiple = base_reflector(base).regained * base.toward_view.loss;
    let left = base_left(response);
    var specular = (gloss_albedo(base) * gloss + multiple * ambient) * left;
    specular += sheen_share(base) * ambient * emission_left(response);
    if HAS_CLEARCOAT {
        let coat = response.coat;
        specular += coat_albedo(coat, coat.v.z) * lobe_light(blocking, response.coat_frame, coat.v, vec2f(coat.table.alpha), false);
    }
    var sum = Lobes(base.body * ambient * ((1.0 - base.transmission) * left * occlusion), specular * occlusion);

    for (var index = 0u; index < SOURCE_COUNT; index++) {
        let source = environment_source(index);
        let coat_share = source_share(index, vec2f(response.coat.table.alpha), false);
        let shares = vec2f(source_share(index, base.alpha, HAS_ANISOTROPY), coat_share);
        let lobes = disc_response(surface, response, source.direction, source.radius, surface.normal_spread, shares);
        sum = added(sum, lobes, source.irradiance * source_visibility(blocking, surface, index));
    }
    return sum;
}

// The hemisphere light is defined by the colour alone. A metal has no diffuse part, so there it counts as specular.
fn hemisphere_response(response: Response, color: vec3f) -> Lobes {
    let base = response.base;
    return Lobes(color * ((1.0 - base.metallic) * (1.0 - base.transmission)), color * base.metallic);
}
