// spoke.wgsl's integrand for a model's `brdf`, `pdf` and `term_d`.

#include "analysis/kernels/spoke.wgsl"

struct Integrand {
    p: Parameters,
    v: vec3f,
}

fn integrand_of(question: Question, p: Parameters) -> Integrand {
    return Integrand(p, question.view);
}

fn at_normal(integrand: Integrand, h: vec3f) -> f32 {
    return term_d(integrand.p, h);
}

fn at_light(integrand: Integrand, l: vec3f) -> BsdfValue {
    if OF_DENSITY {
        return BsdfValue(Lobes(), pdf(integrand.p, l, integrand.v));
    }
    return BsdfValue(brdf(integrand.p, l, integrand.v), 0.0);
}
