// The shares of the two delta lobes, and the relative index of refraction.

#include "analysis/kernels/sphere/boundary.wgsl"

fn answer_to(question: Question, p: Parameters) -> Answer {
    let b = bsdf_of(question, p, question.view);
    let seen = f32(question.view.z > 0.0);
    return Answer(vec4f(b.scattering.deltas.reflected * seen, b.boundary.eta), vec4f(b.scattering.deltas.transmitted * seen, 0.0));
}
