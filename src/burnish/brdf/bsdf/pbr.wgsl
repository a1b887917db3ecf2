// interface.wgsl's slot for `pbr`, which shares its work between values and samples.

#include "brdf/pbr/sphere.wgsl"

alias Scattering = Pbr;

fn prepare_scattering(p: Parameters, v: vec3f, boundary: Boundary, coat_normal: vec3f) -> Scattering {
    return prepare_pbr(p, v, boundary, coat_normal);
}

fn scattering_value(scattering: Scattering, l: vec3f) -> BsdfValue {
    return pbr_value(scattering, l);
}

fn scattering_direction(scattering: Scattering, u: vec3f) -> vec3f {
    return pbr_direction(scattering, u);
}
