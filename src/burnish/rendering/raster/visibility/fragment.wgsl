// The three things that a raster pass can keep: the nearest opaque surface, the next blended one, or a shadow's depth.

#include "rendering/raster/visibility/layer.wgsl"

// solid.wgsl or cut.wgsl.
#slot fn fragment_opacity(fragment: Fragment) -> f32

const GLASS_SHADOW = 0.25;  // where there are no probes to tint its shadow

// OpenGL passes `position.z` through the range −1 to 1, which loses the precision of a reversed depth.
fn fragment_depth(fragment: Fragment) -> f32 {
    return saturate(fragment.clip_depth * fragment.position.w);
}

// The back of a face that has a twin is left to that twin.
fn drawn_opacity(fragment: Fragment, is_front: bool) -> f32 {
    return select(fragment_opacity(fragment), 0.0, !is_front && fragment.owner.y >= ONE_SIDED);
}

fn mark_fragment(fragment: Fragment) {
    mark_covered(view_slot(fragment.owner.z), vec2i(fragment.position.xy), fragment.owner.y & ~ONE_SIDED);
}

@fragment
fn keep_opaque(fragment: Fragment, @builtin(front_facing) is_front: bool) -> Visible {
    if drawn_opacity(fragment, is_front) < 0.5 {
        discard;
    }
    mark_fragment(fragment);
    let depth = fragment_depth(fragment);
    return Visible(vec2u(fragment.owner.x, opaque_key(depth, fragment.owner.y)), depth);
}

// The nearest surface behind `peeled`.
fn layer_behind(fragment: Fragment, is_front: bool, peeled: vec2u) -> Visible {
    if drawn_opacity(fragment, is_front) < FAINTEST {
        discard;
    }
    mark_fragment(fragment);
    let depth = fragment_depth(fragment);
    let sample = vec2u(fragment.owner.x, bitcast<u32>(depth));
    if is_hidden(vec2i(fragment.position.xy), sample.y) || !is_behind(sample, peeled) {
        discard;
    }
    return Visible(sample, depth);
}

@fragment
fn keep_first_layer(fragment: Fragment, @builtin(front_facing) is_front: bool) -> Visible {
    return layer_behind(fragment, is_front, NOTHING_PEELED);
}

@fragment
fn keep_next_layer(fragment: Fragment, @builtin(front_facing) is_front: bool) -> Visible {
    return layer_behind(fragment, is_front, peeled_at(vec2i(fragment.position.xy)));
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
