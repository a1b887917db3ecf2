// The views of a batch (see views.py).

// How many views a batch has room for.
#slot const MOST_VIEWS

@group(0) var<uniform> batch_views: array<View, MOST_VIEWS>;

// With room for one view the index is a constant, which a software driver reads far faster.
fn view_slot(index: u32) -> u32 {
    return select(index, 0u, MOST_VIEWS == 1u);
}

struct Ray {
    origin: vec3f,
    direction: vec3f,
}

fn ray_through(slot: u32, pixel: vec2f) -> Ray {
    return Ray(batch_views[slot].ray_origin * vec3f(pixel, 1.0), batch_views[slot].ray_direction * vec3f(pixel, 1.0));
}
