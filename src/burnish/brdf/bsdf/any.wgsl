// interface.wgsl's slot for any model, through the contract. The files in defaults/ stand in for what it leaves out.

#include "brdf/contract.wgsl"

struct Scattering {
    p: Parameters,
    v: vec3f,
    boundary: Boundary,
    deltas: DeltaLobes,
}

fn prepare_scattering(p: Parameters, v: vec3f, boundary: Boundary, coat_normal: vec3f) -> Scattering {
    return Scattering(p, v, boundary, delta_lobes(p, v, boundary));
}

fn scattering_value(scattering: Scattering, l: vec3f) -> BsdfValue {
    let p = scattering.p;
    return BsdfValue(bsdf(p, l, scattering.v, scattering.boundary), pdf_sphere(p, l, scattering.v, scattering.boundary));
}

fn scattering_direction(scattering: Scattering, u: vec3f) -> vec3f {
    return sample_sphere(scattering.p, scattering.v, scattering.boundary, u);
}
