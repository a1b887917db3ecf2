// Fill the visibility buffer by casting each sample's ray. The entry points match those of visibility/fragment.wgsl.

#include "rendering/raster/lenses/distorted.wgsl"
#include "rendering/raster/visibility/layer.wgsl"

// Whether this pass keeps blended surfaces or all the others, and whether it must see hidden ones to mark them.
#slot const CASTS_BLENDED
#slot const MARKS_COVERAGE

const EDGE_TWICE = 16u;  // keys this near, on one instance, are of two triangles that were both met at their shared edge

struct Sample {
    @builtin(position) position: vec4f,
    @location(0) @interpolate(flat) view: u32,
}

// Two triangles that cover the tile, which lies turned in its cell.
@vertex
fn place_corner(@builtin(vertex_index) index: u32, @builtin(instance_index) view: u32) -> Sample {
    let slot = view_slot(view);
    let corner = index % 3u + index / 3u;
    let pixel = vec2f(vec2u(corner & 1u, corner >> 1u) * batch_views[slot].rect_size);
    return Sample(vec4f(clip_of_pixel(slot, pixel), 0.5, 1.0), view);
}

struct Casting {
    slot: u32,
    texel: vec2i,
    near: f32,  // from the lens to where the ray starts
    is_centre: bool,
    peeled: vec2u,
    nearest: vec2u,
    instance: u32,
}

var<private> casting: Casting;

// Keeps the nearest sample itself, so that it can let the ray go on to those behind.
fn stops_ray(instance: u32, instance_mask: u32, triangle: u32, uv: vec2f, is_front: bool) -> bool {
    let is_blended = SCENE_HAS_ALPHA && (instance_mask & MASK_HAS_ALPHA) != 0u && load_cutout(instance).cutoff < 0.0;
    let is_culled = !is_front && (instance_mask & MASK_DOUBLE_SIDED) == 0u;
    if is_culled || is_blended != CASTS_BLENDED || opacity_along_rays(instance, instance_mask, triangle, uv, is_front) < FAINTEST {
        return false;
    }
    mark_covered(casting.slot, casting.texel, instance);
    let sample = vec2u(triangle_id(instance, triangle), bitcast<u32>(nearness(casting.slot, casting.near + candidate_t)));
    var is_wanted = is_behind(casting.nearest, sample);
    if CASTS_BLENDED {
        let is_met_twice = instance == scene_block(casting.peeled.x).x && sample.y + EDGE_TWICE >= casting.peeled.y;
        is_wanted &= is_behind(sample, casting.peeled) && !is_met_twice;
    }
    casting.nearest = select(casting.nearest, sample, is_wanted);
    casting.instance = select(casting.instance, instance, is_wanted);
    return !CASTS_BLENDED && !(MARKS_COVERAGE && casting.is_centre);
}

fn cast_sample(sample: Sample, peeled: vec2u) {
    let slot = view_slot(sample.view);
    let texel = vec2i(sample.position.xy);
    let pixel = pixel_of_sample(slot, texel);
    let ray = lens_ray(batch_lenses[slot].lens, pixel.place + 0.5, batch_lenses[slot].lens_sample);
    casting = Casting(slot, texel, distance(ray.origin, batch_lenses[slot].lens.eye), pixel.is_centre, peeled, vec2u(0u), 0u);
    let mask = MASK_GLASS | select(MASK_OPAQUE | MASK_CUT_OUT | MASK_GROUND, MASK_BLENDED, CASTS_BLENDED);
    _ = closest_hit(ray.origin, ray.direction, ray.reach, mask);
}

@fragment
fn keep_opaque(sample: Sample) -> Visible {
    cast_sample(sample, NOTHING_PEELED);
    let depth = bitcast<f32>(casting.nearest.y);
    return Visible(vec2u(casting.nearest.x, opaque_key(depth, casting.instance)), depth);
}

fn layer_behind(sample: Sample, peeled: vec2u) -> Visible {
    cast_sample(sample, peeled);
    if is_hidden(casting.texel, casting.nearest.y) {
        discard;
    }
    return Visible(casting.nearest, bitcast<f32>(casting.nearest.y));
}

@fragment
fn keep_first_layer(sample: Sample) -> Visible {
    return layer_behind(sample, NOTHING_PEELED);
}

@fragment
fn keep_next_layer(sample: Sample) -> Visible {
    return layer_behind(sample, peeled_at(vec2i(sample.position.xy)));
}
