// The diffuse and specular lobes for the light direction `question.given`. Nothing is reflected under the horizon.

fn answer_to(question: Question, p: Parameters) -> Answer {
    if question.given.z <= 0.0 || question.view.z <= 0.0 {
        return Answer();
    }
    let lobes = brdf(p, question.given, question.view);
    return Answer(vec4f(lobes.diffuse, 0.0), vec4f(lobes.specular, 0.0));
}
