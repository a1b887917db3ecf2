// ../spoke.wgsl's integrand over the hemisphere on one `side`. The viewer is at `seen_from`, and `question.view` only
// says where the nodes crowd: round its mirror direction, on that side.

#include "analysis/kernels/sphere/boundary.wgsl"
#include "analysis/kernels/spoke.wgsl"

struct Integrand {
    b: Bsdf,
    side: f32,
}

fn integrand_of(question: Question, p: Parameters) -> Integrand {
    return Integrand(bsdf_of(question, p, question.seen_from), question.side);
}

fn at_normal(integrand: Integrand, h: vec3f) -> f32 {
    return 0.0;
}

fn at_light(integrand: Integrand, l: vec3f) -> BsdfValue {
    let value = scattering_value(integrand.b.scattering, vec3f(l.xy, l.z * integrand.side));
    return BsdfValue(value.lobes, value.pdf * integrand.b.other_chance);
}
