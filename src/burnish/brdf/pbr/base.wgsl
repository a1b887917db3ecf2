// Everything of `pbr` under the clear coat: `prepare_base` once for a view, then `evaluate_base` for each light.
// A layer whose strength is the constant 0 is compiled away.

#include "brdf/contract.wgsl"
#include "brdf/pbr/film.wgsl"
#include "brdf/pbr/sheen.wgsl"

struct Base {
    v: vec3f,
    alpha: vec2f,        // along `stretch`, and across it
    stretch: vec2f,      // the unit direction of the anisotropy
    anisotropy: f32,
    table: GgxTable,
    toward_view: GgxAlbedo,
    metallic: f32,
    metal: Reflector,
    dielectric: Reflector,
    specular: f32,
    bare_f0: vec3f,      // the dielectric's, without its film or strength
    body: vec3f,         // the albedo of what lies under the interface, before `transmission` takes its share
    behind: vec3f,       // the albedo of the diffuse transmission
    transmission: f32,
    film: Film,
    sheen: Sheen,
}

fn prepare_base(p: Parameters, v: vec3f) -> Base {
    return base_of(p, v, false);
}

// A mirror's highlight is a delta lobe, which its caller provides.
fn base_of(p: Parameters, v: vec3f, is_mirror: bool) -> Base {
    var base: Base;
    base.v = v;
    base.alpha = vec2f(alpha_from_roughness(p.roughness));
    base.anisotropy = p.anisotropy;
    base.stretch = vec2f(1.0, 0.0);
    var roughness = p.roughness;
    if p.anisotropy > 0.0 {
        base.alpha.x = mix(base.alpha.y, 1.0, p.anisotropy * p.anisotropy);
        base.stretch = vec2f(cos(radians(p.anisotropy_rotation)), sin(radians(p.anisotropy_rotation)));
        roughness = sqrt(sqrt(0.5 * dot(base.alpha, base.alpha)));
    }
    base.table = ggx_table(roughness);
    if is_mirror {
        // One bounce loses nothing, and Schlick's term has the mean 1/21. The tiny loss is only ever divided by.
        base.table.alpha = 0.0;
        base.table.mean = GgxAlbedo(1e-9, 1.0 / 21.0);
    }
    base.toward_view = base_albedo(base, v);
    if under_traced_light && p.anisotropy > 0.0 {
        base.toward_view = summed_ggx_albedo(along_stretch(base, v), base.alpha);
    }

    base.bare_f0 = min(f0_from_ior(p.ior) * p.specular_color, vec3f(1.0));
    var f0 = base.bare_f0;
    var strength = p.specular;
    base.film = film_of(p.iridescence, p.iridescence_ior, p.iridescence_thickness);
    if p.iridescence > 0.0 {
        // The body gets what the film's brightest colour would leave, so that no thickness gains energy.
        // `specular` weakens only the part that the film leaves bare.
        strength = mix(p.specular, 1.0, p.iridescence);
        f0 = mix(p.specular * f0, film_peak_f0(base.film, f0), p.iridescence) / strength;
    }
    base.metallic = p.metallic;
    base.specular = p.specular;
    base.metal = reflector_of(p.base_color, 1.0, base.table);
    base.dielectric = reflector_of(f0, strength, base.table);
    let entered = (1.0 - p.metallic) * let_through(base.dielectric, base.toward_view);
    base.body = p.base_color * (entered * (1.0 - p.diffuse_transmission));
    if p.diffuse_transmission > 0.0 {
        base.behind = p.diffuse_transmission_color * (entered * p.diffuse_transmission * (1.0 - p.transmission));
    }
    base.transmission = p.transmission;
    base.sheen = sheen_of(p.sheen_color, p.sheen_roughness);
    return base;
}

// `w` in the frame whose X axis is the direction of the anisotropy.
fn along_stretch(base: Base, w: vec3f) -> vec3f {
    return vec3f(dot(w.xy, base.stretch), w.y * base.stretch.x - w.x * base.stretch.y, w.z);
}

fn from_stretch(base: Base, w: vec3f) -> vec3f {
    return vec3f(w.x * base.stretch + w.y * vec2f(-base.stretch.y, base.stretch.x), w.z);
}

fn base_albedo(base: Base, w: vec3f) -> GgxAlbedo {
    if base.anisotropy > 0.0 {
        return stretched_ggx_albedo(base.table, along_stretch(base, w), base.alpha);
    }
    return ggx_albedo(base.table, w.z);
}

// The complete metal and dielectric are blended, never their F0: that would lose energy in between.
fn base_reflector(base: Base) -> Reflector {
    return Reflector(
        mix(base.dielectric.f0, base.metal.f0, base.metallic),
        mix(base.dielectric.f90, 1.0, base.metallic),
        mix(base.dielectric.regained, base.metal.regained, base.metallic),
    );
}

fn base_fresnel(base: Base, v_dot_h: f32) -> vec3f {
    let edge = f_schlick(vec3f(0.0), v_dot_h);
    var dielectric = mix(base.dielectric.f0, vec3f(base.dielectric.f90), edge);
    var metal = mix(base.metal.f0, vec3f(1.0), edge);
    if base.film.strength > 0.0 {
        let coated = f_film(base.film, base.bare_f0, v_dot_h);
        dielectric = min(dielectric, mix(base.specular * f_schlick(base.bare_f0, v_dot_h), coated, base.film.strength));
        metal = mix(metal, f_film(base.film, base.metal.f0, v_dot_h), base.film.strength);
    }
    return mix(dielectric, metal, base.metallic);
}

fn base_visibility(base: Base, l: vec3f) -> f32 {
    if base.anisotropy > 0.0 {
        return v_smith_correlated_anisotropic(along_stretch(base, l), along_stretch(base, base.v), base.alpha);
    }
    return v_smith_correlated(l.z, base.v.z, base.alpha.y);
}

// Given the value of the distribution of normals, because a light with a size brings a mean value.
fn single_bounce(base: Base, l: vec3f, distribution: f32) -> vec3f {
    return base_fresnel(base, 0.5 * length(l + base.v)) * (distribution * base_visibility(base, l));
}

fn under_sheen(base: Base, l: vec3f, lobes: Lobes) -> Lobes {
    if max3(base.sheen.color) > 0.0 {
        let most = max(sheen_albedo(base.sheen, l.z), sheen_albedo(base.sheen, base.v.z));
        let left = 1.0 - max3(base.sheen.color) * min(most, 1.0);
        let sheen = sheen_lobe(base.sheen, l, base.v, half_vector(l, base.v), most);
        return Lobes(lobes.diffuse * left, lobes.specular * left + sheen);
    }
    return lobes;
}

fn further_bounces(base: Base, toward_light: GgxAlbedo) -> vec3f {
    return base_reflector(base).regained * (base.toward_view.loss * toward_light.loss / (PI * base.table.mean.loss));
}

// How much of a light reaches the body, over the mean for all directions.
fn entering_body(base: Base, toward_light: GgxAlbedo) -> f32 {
    // The floor keeps a perfect mirror, which lets nothing through, from dividing 0 by 0.
    return let_through(base.dielectric, toward_light) / max(let_through(base.dielectric, base.table.mean), 1e-3);
}

fn evaluate_base(base: Base, l: vec3f) -> Lobes {
    let toward_light = base_albedo(base, l);
    let single = single_bounce(base, l, d_ggx_anisotropic(along_stretch(base, half_vector(l, base.v)), base.alpha));
    let diffuse = base.body * ((1.0 - base.transmission) * entering_body(base, toward_light) / PI);
    return under_sheen(base, l, Lobes(diffuse, single + further_bounces(base, toward_light)));
}
