// One triangle over the whole viewport, at the far plane: a pass can clear only all of its target.

@vertex
fn cover(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4f(select(vec2f(-1.0), vec2f(3.0), vec2u(index) == vec2u(1u, 2u)), 0.0, 1.0);
}
