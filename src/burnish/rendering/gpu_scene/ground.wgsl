// Where the shadow catcher's shadow fades out (see ground.py).

// It ends softly before the ground does.
fn ground_fade(uv: vec2f) -> f32 {
    return 1.0 - smoothstep(0.25, 0.5, distance(uv, vec2f(0.5)));
}

// And before the picture does, so that a product shot keeps a clean border. `place` is in pixels.
fn border_fade(place: vec2f, size: vec2f) -> f32 {
    let inside = (min(place, size - place) - 1.5) / min(size.x, size.y);
    let fades = smoothstep(vec2f(0.01), vec2f(0.12), inside);
    return fades.x * fades.y;
}
