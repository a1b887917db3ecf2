// The direction, density and weight that the tracer draws for `question.given`, and whether it is of a delta lobe.

#include "analysis/kernels/sphere/boundary.wgsl"

fn answer_to(question: Question, p: Parameters) -> Answer {
    let drawn = bsdf_sample(bsdf_of(question, p, question.view), question.given);
    return Answer(vec4f(drawn.l, drawn.pdf), vec4f(drawn.weight.diffuse + drawn.weight.specular, f32(drawn.is_delta)));
}
