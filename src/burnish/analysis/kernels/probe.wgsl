// Puts one question to a model in each thread. The other files of this folder each define `answer_to`.

#include "wgsl/table.wgsl"
#include "wgsl/threads.wgsl"

struct Answer {
    first: vec4f,
    second: vec4f,
}

@group(0) var<storage, read> questions: array<Question>;
@group(0) var<storage, read_write> answers: array<Answer>;
@group(0) var parameter_table: texture_2d<u32>;
@group(0) var measured_table: texture_2d<u32>;

fn measured_texel(index: u32) -> vec4f {
    return bitcast<vec4f>(table_texel(measured_table, index));
}

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let index = thread_index(thread);
    if index < arrayLength(&questions) {
        let question = questions[index];
        answers[index] = answer_to(question, load_parameters(question.row * PARAMETER_TEXELS));
    }
}
