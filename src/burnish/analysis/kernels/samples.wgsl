// The light direction that the model draws for the uniform numbers `question.given`.

fn answer_to(question: Question, p: Parameters) -> Answer {
    return Answer(vec4f(sample(p, question.view, question.given), 0.0), vec4f());
}
