// The slots of develop.wgsl for the environment as the background.

fn sky_behind(direction: vec3f) -> vec4f {
    return vec4f(environment_background(direction, film.background_blur), 1.0);
}

fn color_behind(pixel: vec2f, size: vec2f) -> vec4f {
    return vec4f(0.0);
}
