// Any model as the path tracer sees it: `bsdf_prepare` once for a vertex, then values and samples over the sphere.
// The normal is on the viewer's side. Values are shares of energy: the caller divides radiance by eta² where it refracts.
//
// `Model.bsdf_parts` fills one slot, with pbr.wgsl or with any.wgsl:
//
//   struct Scattering                                       has `deltas: DeltaLobes`
//   fn prepare_scattering(p, v, boundary, coat_normal) -> Scattering
//   fn scattering_value(scattering, l) -> BsdfValue         of the lobes that are not delta lobes
//   fn scattering_direction(scattering, u) -> vec3f         drawn from those lobes; the zero vector if lost
//
// It also writes `TRANSMITS`, `model_ior(p)` and `model_dispersion(p)`.

#include "brdf/contract.wgsl"

struct Bsdf {
    scattering: Scattering,
    v: vec3f,
    boundary: Boundary,
    mirror_chance: f32,
    passing_chance: f32,
    other_chance: f32,
}

struct BsdfSample {
    l: vec3f,
    weight: Lobes,  // f |l.z| / pdf
    pdf: f32,       // 0 ends the path. For a delta lobe it is the chance of choosing it.
    is_delta: bool,
}

// Under this a weight could overflow, and the sample is too rare to matter.
const LEAST_PDF = 1e-15;

// One negative or infinite value from a user's model would spoil a whole pixel, however many samples it has.
fn usable_share(value: vec3f) -> vec3f {
    return select(vec3f(0.0), value, (value > vec3f(0.0)) & (value < vec3f(1e20)));
}

// For the rasteriser: the share of the light from behind that passes one face toward `v`, other than diffusely.
fn specular_transmittance(p: Parameters, v: vec3f, boundary: Boundary) -> vec3f {
    return usable_share(transmittance(p, off_horizon(v), Boundary(finite_ior(boundary.eta), boundary.thin)));
}

// `coat_normal` is in the local frame; only `pbr` reads it.
fn bsdf_prepare(p: Parameters, v: vec3f, boundary: Boundary, coat_normal: vec3f) -> Bsdf {
    let view = off_horizon(v);
    let sides = Boundary(finite_ior(boundary.eta), boundary.thin);
    let scattering = prepare_scattering(p, view, sides, coat_normal);
    let deltas = scattering.deltas;
    let albedos = usable_share(vec3f(max3(deltas.reflected), max3(deltas.transmitted), deltas.others));
    let chances = albedos / max(albedos.x + albedos.y + albedos.z, 1e-20);
    return Bsdf(scattering, view, sides, chances.x, chances.y, chances.z);
}

// Whether there are only delta lobes, which no sample of a light can reach.
fn bsdf_is_delta(b: Bsdf) -> bool {
    return b.other_chance <= 0.0;
}

fn bsdf_evaluate(b: Bsdf, l: vec3f) -> BsdfValue {
    let value = scattering_value(b.scattering, l);
    if l.z > 0.0 || (TRANSMITS && l.z < 0.0) {
        let lobes = Lobes(usable_share(value.lobes.diffuse), usable_share(value.lobes.specular));
        return BsdfValue(lobes, usable_share(vec3f(value.pdf)).x * b.other_chance);
    }
    return BsdfValue();
}

// `u` is uniform in [0, 1)³, and its third number chooses the lobe.
fn bsdf_sample(b: Bsdf, u: vec3f) -> BsdfSample {
    var drawn: BsdfSample;
    if u.z < b.other_chance {
        let l = scattering_direction(b.scattering, rescaled(u, 0.0, b.other_chance));
        let value = bsdf_evaluate(b, l);
        drawn = BsdfSample(l, Lobes(value.lobes.diffuse * abs(l.z), value.lobes.specular * abs(l.z)), value.pdf, false);
    } else if b.passing_chance > 0.0 && u.z >= b.other_chance + b.mirror_chance {
        let share = Lobes(vec3f(0.0), usable_share(b.scattering.deltas.transmitted));
        drawn = BsdfSample(passed_direction(b.v, b.boundary), share, b.passing_chance, true);
    } else {
        let share = Lobes(vec3f(0.0), usable_share(b.scattering.deltas.reflected));
        drawn = BsdfSample(mirrored(b.v), share, b.mirror_chance, true);
    }
    if drawn.pdf > LEAST_PDF {
        return BsdfSample(drawn.l, Lobes(drawn.weight.diffuse / drawn.pdf, drawn.weight.specular / drawn.pdf), drawn.pdf, drawn.is_delta);
    }
    return BsdfSample(vec3f(0.0, 0.0, 1.0), Lobes(), 0.0, false);
}
