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

struct SamplePixel {
    place: vec2f,     // in shaded pixels, with their centres on whole numbers
    is_centre: bool,  // of one of the picture's own pixels
    pixel: vec2u,     // that one
}

// Where a texel of the raster target lies in its tile: the inverse of the lattice.
fn pixel_of_sample(slot: u32, texel: vec2i) -> SamplePixel {
    let lattice = batch_views[slot].lattice;
    let q = texel - batch_views[slot].cell_from_lattice;
    let turned = vec2i(lattice.x * q.x - lattice.y * q.y, lattice.y * q.x + lattice.x * q.y);
    let place = vec2f(turned) / f32(dot(lattice.xy, lattice.xy));
    let pixel = vec2i(floor((place + 0.5) / f32(lattice.z)));
    return SamplePixel(place, all((pixel * lattice.z + lattice.z / 2) * dot(lattice.xy, lattice.xy) == turned), vec2u(pixel));
}
