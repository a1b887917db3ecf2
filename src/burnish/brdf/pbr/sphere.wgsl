// `pbr` over the whole sphere of light directions: `prepare_pbr` once for a view, then values and samples.
//
// Under the coat and the sheen lies a blend of an opaque base and glass. Each layer takes its albedo toward the viewer
// from those below, as it does under a rasterised environment, so that white reflects all the light that reaches it.
// A layer whose strength is the constant 0 is compiled away.

#include "brdf/pbr/base.wgsl"
#include "brdf/pbr/coat.wgsl"
#include "brdf/pbr/glass.wgsl"

// One number for each lobe that is not a delta lobe. `front` and `behind` are the broad lobes on each side.
struct PbrLobes {
    coat: f32,
    gloss: f32,
    front: f32,
    behind: f32,
    glass: f32,
}

struct Pbr {
    base: Base,
    glass: Glass,
    coat: Coat,
    coat_frame: mat3x3f,
    sheen_albedo: f32,
    sheen_weight: f32,
    // These three serve `under_traced_light`.
    gain: vec3f,          // all bounces between microfacets, over the first
    error_weight: vec3f,  // what multiplies `schlick_error` in the base's Fresnel term
    body_share: f32,      // what that leaves of the body's light
    weights: PbrLobes,
    chances: PbrLobes,
    deltas: DeltaLobes,
}

fn glass_share(p: Parameters) -> f32 {
    return select(0.0, (1.0 - p.metallic) * p.transmission, p.transmission > 0.0);
}

// The material that is left, in the share 1 − `glass_share`, when the glass is taken out.
fn opaque_part(p: Parameters, boundary: Boundary) -> Parameters {
    var opaque = p;
    opaque.metallic = min(p.metallic / max(1.0 - glass_share(p), 1e-6), 1.0);
    opaque.transmission = 0.0;
    opaque.ior = boundary.eta;
    return opaque;
}

fn prepare_pbr(p: Parameters, v: vec3f, boundary: Boundary, coat_normal: vec3f) -> Pbr {
    return pbr_lobes(p, v, boundary, coat_normal, 1.0);
}

// Everything but the reflection off the opaque part.
fn prepare_passing(p: Parameters, v: vec3f, boundary: Boundary) -> Pbr {
    return pbr_lobes(p, v, boundary, vec3f(0.0, 0.0, 1.0), 0.0);
}

// How often to draw from the opaque part's reflection, rather than from `passing`.
fn opaque_chance(p: Parameters, passing: Pbr) -> f32 {
    let opaque = 1.0 - glass_share(p);
    return opaque / max(opaque + passing.deltas.others, 1e-20);
}

fn pbr_lobes(p: Parameters, v: vec3f, boundary: Boundary, coat_normal: vec3f, opaque_reflection: f32) -> Pbr {
    var pbr: Pbr;
    let is_mirror = p.roughness <= ROUGHNESS_FLOOR && p.anisotropy <= 0.0;
    let base = base_of(opaque_part(p, boundary), v, is_mirror);
    pbr.base = base;
    let share = glass_share(p);
    let opaque = (1.0 - share) * opaque_reflection;
    var albedos: PbrLobes;
    var left = 1.0;

    if p.clearcoat > 0.0 {
        // A smooth coat with a normal of its own mirrors another direction, so it stays a narrow lobe.
        let coat_is_mirror = p.clearcoat_roughness <= ROUGHNESS_FLOOR && coat_normal.z >= 1.0;
        pbr.coat_frame = basis_around(coat_normal);
        pbr.coat = coat_of(p.clearcoat, p.clearcoat_roughness, off_horizon(v * pbr.coat_frame));
        var albedo = select(coat_albedo(pbr.coat, pbr.coat.v.z), p.clearcoat * f_schlick(vec3f(COAT_F0), v.z).x, coat_is_mirror);
        if under_traced_light {
            albedo += p.clearcoat * (1.0 - COAT_F0) * schlick_error_albedo(select(pbr.coat.table.alpha, 0.0, coat_is_mirror), pbr.coat.v.z);
        }
        pbr.weights.coat = select(share + opaque, 0.0, coat_is_mirror);
        pbr.deltas.reflected = vec3f(albedo * (share + opaque - pbr.weights.coat));
        albedos.coat = albedo * pbr.weights.coat;
        left -= albedo;
    }
    if max3(p.sheen_color) > 0.0 {
        pbr.sheen_albedo = sheen_albedo(base.sheen, v.z);
        pbr.sheen_weight = (share + opaque) * left;
        let albedo = max3(p.sheen_color) * min(pbr.sheen_albedo, 1.0);
        albedos.front = albedo * pbr.sheen_weight;
        left *= 1.0 - albedo;
    }

    let reflector = base_reflector(base);
    pbr.weights.front = opaque * left;
    pbr.weights.gloss = select(pbr.weights.front, 0.0, is_mirror);
    pbr.deltas.reflected += base_fresnel(base, v.z) * (pbr.weights.front - pbr.weights.gloss);
    albedos.front += max3(base.body + reflector.regained * base.toward_view.loss) * pbr.weights.front;
    // A film reflects even where the metal under it is black.
    albedos.gloss = max(max3(single_bounce_albedo(reflector, base.toward_view)), 0.05 * p.iridescence) * pbr.weights.gloss;
    if under_traced_light {
        let regained = reflector.regained * base.toward_view.loss;
        pbr.gain = 1.0 + regained / max(single_bounce_albedo(reflector, base.toward_view), vec3f(1e-4));
        let bare = (base.dielectric.f90 - base.dielectric.f0) * (1.0 - p.iridescence);
        let error = schlick_error_albedo(base.table.alpha, v.z);
        pbr.error_weight = (1.0 - base.metallic) * bare;
        // The body gives up what the most reflective channel gains.
        pbr.body_share = max(1.0 + max3(-bare) * error / max(let_through(base.dielectric, base.toward_view), 1e-3), 0.0);
        pbr.deltas.reflected += pbr.error_weight * (error * (pbr.weights.front - pbr.weights.gloss));
        albedos.front -= (max3(base.body + regained) - max3(base.body)) * pbr.weights.gloss;
        albedos.gloss += max3(regained) * pbr.weights.gloss;
    }
    if p.diffuse_transmission > 0.0 {
        pbr.weights.behind = (1.0 - share) * left;
        albedos.behind = max3(base.behind) * pbr.weights.behind;
    }
    if share > 0.0 {
        let blur = glass_blur(boundary.eta);
        let is_smooth = is_mirror || base.alpha.x * blur < NARROWEST_TRANSMISSION;
        let tint = glass_tint(p.base_color, boundary);
        pbr.glass = Glass(along_stretch(base, v), base.alpha, boundary, blur, base.bare_f0, p.specular, base.film, tint);
        pbr.weights.glass = select(share * left, 0.0, is_smooth);
        albedos.glass = pbr.weights.glass;
        let fresnel = glass_fresnel(pbr.glass, v.z);
        pbr.deltas.reflected += fresnel * (share * left - pbr.weights.glass);
        pbr.deltas.transmitted = tint * ((1.0 - max3(fresnel)) * (share * left - pbr.weights.glass));
    }

    // A faint highlight is brighter than its albedo suggests, so it is drawn up to twice as often.
    let coat = albedos.coat + min(albedos.coat, 0.1);
    let gloss = albedos.gloss + min(albedos.gloss, 0.1);
    let broad = albedos.front + albedos.behind + albedos.glass;
    let scale = 1.0 / max(coat + gloss + broad, 1e-20);
    pbr.chances = PbrLobes(coat * scale, gloss * scale, albedos.front * scale, albedos.behind * scale, albedos.glass * scale);
    pbr.deltas.others = albedos.coat + albedos.gloss + broad;
    return pbr;
}

fn pbr_value(pbr: Pbr, l: vec3f) -> BsdfValue {
    let base = pbr.base;
    let v = base.v;
    let above = off_horizon(vec3f(l.xy, abs(l.z)));
    let toward_light = base_albedo(base, above);
    let h = half_vector(above, v);
    let distribution = d_ggx_anisotropic(along_stretch(base, h), base.alpha);
    var matte = entering_body(base, toward_light) / PI;
    var gloss = single_bounce(base, above, distribution);
    var further = further_bounces(base, toward_light);
    if under_traced_light {
        matte = pbr.body_share / PI;
        gloss = gloss * pbr.gain + pbr.error_weight * (schlick_error(dot(h, v)) * distribution * base_visibility(base, above));
        further *= f32(pbr.weights.gloss == 0.0);
    }
    var diffuse = base.body * (matte * pbr.weights.front);
    var specular = gloss * pbr.weights.gloss + further * pbr.weights.front;
    var density = pbr.chances.front * pdf_cosine(above)
        + pbr.chances.gloss * pdf_ggx_visible(along_stretch(base, above), along_stretch(base, v), base.alpha);
    if pbr.sheen_weight > 0.0 {
        specular += sheen_lobe(base.sheen, above, v, h, pbr.sheen_albedo) * pbr.sheen_weight;
    }
    if l.z <= 0.0 {
        diffuse = base.behind * (matte * pbr.weights.behind);
        specular = vec3f(0.0);
        density = pbr.chances.behind * pdf_cosine(above);
    }
    // A coat with a normal of its own also reflects from under the base's horizon.
    if pbr.weights.coat > 0.0 {
        let coat = pbr.coat;
        let coat_l = l * pbr.coat_frame;
        let coat_h = half_vector(coat_l, coat.v);
        var lobe = coat_lobe(coat, off_horizon(coat_l), d_ggx(coat_h, coat.table.alpha));
        if under_traced_light {
            lobe *= f_exact(dot(coat_h, coat.v), 1.5) / f_schlick(vec3f(COAT_F0), dot(coat_h, coat.v));
        }
        specular += lobe * (pbr.weights.coat * max(coat_l.z, 0.0) / above.z);
        density += select(0.0, pbr.chances.coat, coat_l.z > 0.0) * pdf_ggx_visible(coat_l, coat.v, vec2f(coat.table.alpha));
    }
    if pbr.weights.glass > 0.0 {
        let glass = glass_value(pbr.glass, along_stretch(base, l));
        specular += glass.rgb * pbr.weights.glass;
        density += glass.a * pbr.chances.glass;
    }
    return BsdfValue(Lobes(diffuse, specular), density);
}

fn pbr_direction(pbr: Pbr, u: vec3f) -> vec3f {
    let base = pbr.base;
    let chances = pbr.chances;
    var l = sample_cosine(u.xy);
    if u.z < chances.glass + chances.behind + chances.coat + chances.gloss {
        l = from_stretch(base, sample_ggx_visible(along_stretch(base, base.v), base.alpha, u.xy));
    }
    l = lost_if_under(l);
    if pbr.weights.coat > 0.0 && u.z < chances.glass + chances.behind + chances.coat {
        l = pbr.coat_frame * lost_if_under(sample_ggx_visible(pbr.coat.v, vec2f(pbr.coat.table.alpha), u.xy));
    }
    if pbr.weights.behind > 0.0 && u.z < chances.glass + chances.behind {
        l = flipped(sample_cosine(u.xy));
    }
    if pbr.weights.glass > 0.0 && u.z < chances.glass {
        l = from_stretch(base, glass_direction(pbr.glass, rescaled(u, 0.0, chances.glass)));
    }
    return l;
}

// What the rasteriser's reflection leaves, so that the two add up to 1. From inside a solid, Fresnel's term is that of
// the same ray on the outside.
fn pbr_transmittance(p: Parameters, v: vec3f, boundary: Boundary) -> vec3f {
    let outside = select(v, flipped(passed_direction(v, boundary)), boundary.eta < 1.0);
    let base = prepare_base(opaque_part(p, boundary), off_horizon(outside));
    var left = select(0.0, let_through(base.dielectric, base.toward_view), refracted_cosine(v.z, boundary.eta) > 0.0);
    if p.clearcoat > 0.0 {
        left *= 1.0 - coat_albedo(coat_of(p.clearcoat, p.clearcoat_roughness, base.v), base.v.z);
    }
    if max3(p.sheen_color) > 0.0 {
        left *= 1.0 - max3(p.sheen_color) * min(sheen_albedo(base.sheen, base.v.z), 1.0);
    }
    return glass_tint(p.base_color, boundary) * (glass_share(p) * left);
}
