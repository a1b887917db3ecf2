// The three things that a raster pass can keep: the nearest opaque surface, the next blended one, or a shadow's depth.

#include "rendering/raster/visibility/sample.wgsl"

// read_buffer.wgsl or read_texture.wgsl, by the rasteriser that drew the samples.
#slot fn visible_at(texel: vec2i) -> vec2u
// solid.wgsl or cut.wgsl.
#slot fn fragment_opacity(fragment: Fragment) -> f32

@group(0) var peeled_samples: texture_2d<u32>;

const FAINTEST = 0.002;  // half a step of 8 bits
const GLASS_SHADOW = 0.25;  // where there are no probes to tint its shadow

struct Visible {
    @location(0) sample: vec2u,
    @builtin(frag_depth) depth: f32,
}

// OpenGL passes `position.z` through the range −1 to 1, which loses the precision of a reversed depth.
fn fragment_depth(fragment: Fragment) -> f32 {
    return saturate(fragment.clip_depth * fragment.position.w);
}

// The back of a face that has a twin is left to that twin.
fn drawn_opacity(fragment: Fragment, is_front: bool) -> f32 {
    return select(fragment_opacity(fragment), 0.0, !is_front && fragment.owner.y >= ONE_SIDED);
}

@fragment
fn keep_opaque(fragment: Fragment, @builtin(front_facing) is_front: bool) -> Visible {
    if drawn_opacity(fragment, is_front) < 0.5 {
        discard;
    }
    let depth = fragment_depth(fragment);
    return Visible(vec2u(fragment.owner.x, opaque_key(depth, fragment.owner.y)), depth);
}

// Depth peeling (Everitt 2001): the nearest surface behind `peeled`. Those at one depth go in the order of their ids.
fn layer_behind(fragment: Fragment, is_front: bool, peeled: vec2u) -> Visible {
    let depth = fragment_depth(fragment);
    let key = bitcast<u32>(depth);
    let is_next = key < peeled.y || (key == peeled.y && fragment.owner.x > peeled.x);
    // The slack lets a decal show on the surface that it lies in.
    let is_hidden = key + 2u * OBJECT_BITS < visible_at(vec2i(fragment.position.xy)).y;
    if drawn_opacity(fragment, is_front) < FAINTEST || is_hidden || !is_next {
        discard;
    }
    return Visible(vec2u(fragment.owner.x, key), depth);
}

@fragment
fn keep_first_layer(fragment: Fragment, @builtin(front_facing) is_front: bool) -> Visible {
    return layer_behind(fragment, is_front, vec2u(0u, 0xffffffffu));
}

@fragment
fn keep_next_layer(fragment: Fragment, @builtin(front_facing) is_front: bool) -> Visible {
    return layer_behind(fragment, is_front, textureLoad(peeled_samples, vec2u(fragment.position.xy), 0).xy);
}

// Partial shadows are dithered with a period of two texels, which the shadow filter averages exactly.
@fragment
fn keep_shadow(fragment: Fragment) -> @builtin(frag_depth) f32 {
    let parity = vec2u(fragment.position.xy) & vec2u(1u);
    let threshold = (f32(2u * (parity.x ^ parity.y) + parity.y) + 0.5) / 4.0;
    if fragment_opacity(fragment) * select(1.0, GLASS_SHADOW, TRANSMITS_LIGHT) < threshold {
        discard;
    }
    return fragment_depth(fragment);
}
