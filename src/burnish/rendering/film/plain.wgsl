// The slots of develop.wgsl for a background of one colour, or for none.

fn sky_behind(direction: vec3f) -> vec4f {
    return vec4f(0.0);
}

fn color_behind(pixel: vec2f, size: vec2f) -> vec4f {
    return film.color;
}
