// How `pbr` answers each kind of light. Lamps get exactly its BRDF, and the environment gets the split sum.
//
// The split sum keeps each lobe's albedo toward the viewer, and simplifies its shape: the body is Lambertian, and
// further bounces follow the first (Turquin 2019). Sources do the same, so lifting one out changes no shading.

#include "shading/disc.wgsl"
#include "shading/rectangle.wgsl"
#include "shading/frame.wgsl"
#include "shading/reflection.wgsl"

struct Response {
    normal: vec3f,  // the body's, which `frame` may be turned from
    frame: mat3x3f,
    base: Base,
    color: vec3f,
    roughness: f32,
    ior: f32,
    coat_frame: mat3x3f,
    coat: Coat,
}

fn layer_frame(surface: Surface, normal: vec3f, stays_outside: bool) -> mat3x3f {
    return shading_frame(surface, select(normal, reflecting_normal(surface, normal), stays_outside));
}

// Under an environment, a mapped normal must not mirror what lies behind its own surface.
fn response_of(surface: Surface, inputs: Inputs, normal: vec3f, for_environment: bool) -> Response {
    var p = inputs.parameters;
    p.roughness = max(p.roughness, surface.least_roughness);
    p.clearcoat_roughness = max(p.clearcoat_roughness, surface.least_roughness);
    var response: Response;
    response.frame = layer_frame(surface, normal, for_environment && HAS_NORMAL_MAP);
    response.normal = select(response.frame[2], normal, HAS_NORMAL_MAP);
    response.base = prepare_base(p, above_horizon(surface.view * response.frame));
    response.color = p.base_color;
    response.roughness = p.roughness;
    response.ior = select(1e3, p.ior, p.ior > 0.0);  // glTF writes an infinite index as 0
    if HAS_CLEARCOAT {
        let coat_normal = mapped_normal(surface, inputs.coat_normal, HAS_COAT_NORMAL_MAP);
        response.coat_frame = layer_frame(surface, coat_normal, for_environment && HAS_COAT_NORMAL_MAP);
        response.coat = coat_of(p.clearcoat, p.clearcoat_roughness, above_horizon(surface.view * response.coat_frame));
    }
    return response;
}

fn emission_left(response: Response) -> f32 {
    return select(1.0, 1.0 - coat_albedo(response.coat, response.coat.v.z), HAS_CLEARCOAT);
}

fn lamp_response(surface: Surface, response: Response, toward: vec3f) -> Lobes {
    let l = toward * response.frame;
    var weight = max(l.z, 0.0) * in_front(surface, toward);
    var others = vec3f(0.0);
    if HAS_CLEARCOAT {
        let coat = response.coat;
        let coat_l = toward * response.coat_frame;
        let d = d_ggx(half_vector(above_horizon(coat_l), coat.v), coat.table.alpha);
        others += coat_lobe(coat, above_horizon(coat_l), d) * max(coat_l.z, 0.0);
        weight *= under_coat(coat, max(coat_l.z, 0.0));
    }
    if HAS_TRANSMISSION {
        others += lamp_through(response, l);
    }
    let lobes = evaluate_base(response.base, above_horizon(l));
    return Lobes(lobes.diffuse * weight + translucency(response) * (max(-l.z, 0.0) / PI), lobes.specular * weight + others);
}

// `gain` turns the single bounce into all bounces.
fn source_response(surface: Surface, response: Response, index: u32, gain: vec3f) -> Lobes {
    let base = response.base;
    let source = environment_source(index);
    let centre = source.direction * response.frame;
    let cosine = disc_cosine(centre.z, source.radius);
    let l = above_horizon(vec3f(centre.xy, cosine));
    let d = d_ggx_over_disc(along_stretch(base, centre), along_stretch(base, base.v), base.alpha, source.radius, surface.normal_spread);
    let gloss = single_bounce(base, l, d * source_share(index, base.alpha, HAS_ANISOTROPY)) * gain;
    let lobes = under_sheen(base, l, Lobes(base.body * ((1.0 - base.transmission) / PI), gloss));
    var on_top = vec3f(0.0);
    if HAS_CLEARCOAT {
        let coat = response.coat;
        let alpha = vec2f(coat.table.alpha);
        let coat_centre = source.direction * response.coat_frame;
        let coat_cosine = disc_cosine(coat_centre.z, source.radius);
        let coat_d = d_ggx_over_disc(coat_centre, coat.v, alpha, source.radius, surface.normal_spread);
        on_top = coat_lobe(coat, above_horizon(vec3f(coat_centre.xy, coat_cosine)), coat_d * source_share(index, alpha, false)) * coat_cosine;
    }
    let weight = in_front(surface, source.direction) * emission_left(response);
    let on_body = body_cosine(surface, response.normal, source.direction, source.radius);
    let behind = translucency(response) * (disc_cosine(-centre.z, source.radius) / PI);
    return Lobes(lobes.diffuse * (on_body * weight) + behind, lobes.specular * (cosine * weight) + on_top);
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

// KHR_materials_diffuse_transmission: the albedo for light that falls on the other side.
fn translucency(response: Response) -> vec3f {
    return select(vec3f(0.0), response.base.behind * base_left(response), HAS_DIFFUSE_TRANSMISSION);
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

fn environment_response(surface: Surface, response: Response, surroundings: Surroundings, occlusion: f32) -> Ambient {
    let base = response.base;
    let ambient = blocked_diffuse(surroundings, environment_diffuse(response.normal));
    let stretched = mat3x3f(
        response.frame * from_stretch(base, vec3f(1.0, 0.0, 0.0)),
        response.frame * from_stretch(base, vec3f(0.0, 1.0, 0.0)),
        response.frame[2],
    );
    let single = gloss_albedo(base);
    let multiple = base_reflector(base).regained * base.toward_view.loss;
    let left = base_left(response);
    let albedo = (single + multiple) * (left * lobe_occlusion(occlusion, base.v, base.alpha.y));
    var gloss = gloss_of(surroundings, albedo, stretched, along_stretch(base, base.v), base.alpha, HAS_ANISOTROPY);
    var specular = gloss.albedo * gloss.estimated + sheen_share(base) * ambient * (emission_left(response) * occlusion);
    if HAS_CLEARCOAT {
        let coat = response.coat;
        let share = coat_albedo(coat, coat.v.z) * lobe_occlusion(occlusion, coat.v, coat.table.alpha);
        let on_coat = gloss_of(surroundings, vec3f(share), response.coat_frame, coat.v, vec2f(coat.table.alpha), false);
        specular += on_coat.albedo * on_coat.estimated;
        if traced_share(gloss.roughness, base.metallic) < traced_share(on_coat.roughness, 0.0) {
            gloss = on_coat;
        }
    }
    let on_body = ambient * reaching_bump(surface, response.normal, response.color, occlusion);
    var sum = Lobes(base.body * on_body * ((1.0 - base.transmission) * left), specular);
    if HAS_DIFFUSE_TRANSMISSION {
        sum.diffuse += translucency(response) * blocked_diffuse(surroundings, environment_diffuse(-response.normal));
    }

    let gain = 1.0 + multiple / max(single, vec3f(1e-4));
    for (var index = 0u; index < shaded_source_count(); index++) {
        let light = environment_source(index).irradiance * source_visibility(surroundings, index);
        sum = added(sum, source_response(surface, response, index, gain), light);
    }
    return Ambient(sum, gloss);
}

// For a radiance of 1. `corners` lead from the surface to those of the light.
fn area_response(surface: Surface, response: Response, corners: mat4x3f) -> Lobes {
    let base = response.base;
    let local = transpose(response.frame) * corners;
    let flux = flux_of(local);
    let l = above_horizon(normalize_or(flux, vec3f(0.0, 0.0, 1.0)));
    let lobes = evaluate_base(base, l);
    let broad = max(lobes.specular - single_bounce(base, l, d_ggx_anisotropic(along_stretch(base, half_vector(l, base.v)), base.alpha)), vec3f(0.0));
    let stretched = mat4x3f(along_stretch(base, local[0]), along_stretch(base, local[1]), along_stretch(base, local[2]), along_stretch(base, local[3]));
    let highlight = highlight_of(stretched, along_stretch(base, base.v), base.alpha);
    let gloss = min(single_bounce(base, from_stretch(base, highlight.l), highlight.distribution) * highlight.l.z, gloss_albedo(base));
    var on_top = vec3f(0.0);
    if HAS_CLEARCOAT {
        let coat = response.coat;
        let on_coat = highlight_of(transpose(response.coat_frame) * corners, coat.v, vec2f(coat.table.alpha));
        on_top = coat_lobe(coat, on_coat.l, on_coat.distribution) * on_coat.l.z;
    }
    let weight = in_front(surface, response.frame * l) * emission_left(response);
    var behind = vec3f(0.0);
    if HAS_DIFFUSE_TRANSMISSION {
        behind = translucency(response) * flux_of(mat4x3f(-local[3], -local[2], -local[1], -local[0])).z;
    }
    return Lobes(lobes.diffuse * (PI * flux.z * weight) + behind, (broad * (PI * flux.z) + gloss) * weight + on_top);
}

// The hemisphere light is defined by the colour alone. A metal has no diffuse part, so there it counts as specular.
fn hemisphere_response(response: Response, color: vec3f) -> Lobes {
    let base = response.base;
    return Lobes(color * ((1.0 - base.metallic) * (1.0 - base.transmission)), color * base.metallic);
}
