// Both lobes and the density for the light direction `question.given`, before the tracer drops unusable values.

#include "analysis/kernels/sphere/boundary.wgsl"

fn answer_to(question: Question, p: Parameters) -> Answer {
    if question.given.z == 0.0 || question.view.z <= 0.0 {
        return Answer();
    }
    let b = bsdf_of(question, p, question.view);
    let value = scattering_value(b.scattering, question.given);
    return Answer(vec4f(value.lobes.diffuse, value.pdf * b.other_chance), vec4f(value.lobes.specular, 0.0));
}
