// Pick an emitter from a light tree (tree.py), more often the more light it seems to send to a point.

#include "wgsl/math.wgsl"
#include "wgsl/table.wgsl"

@group(1) var emitter_table: texture_2d<u32>;

const BELOW_ONE = 0x1.fffffep-1;
const LEAST_FACING = 0.02;  // an axis is only a mean, so what faces away may still send some light

struct Pick {
    emitter: u32,
    chance: f32,
}

fn emitter_texel(index: u32) -> vec4u {
    return table_texel(emitter_table, index);
}

// Word `index` of an array of words that starts at the texel `first`.
fn emitter_word(first: u32, index: u32) -> u32 {
    let texel = emitter_texel(first + index / 4u);
    let pair = select(texel.xy, texel.zw, (index & 2u) != 0u);
    return select(pair.x, pair.y, (index & 1u) != 0u);
}

fn light_node(tree: LightTree, node: u32) -> LightNode {
    return load_light_node(tree.first + 2u * node);
}

// About the irradiance at `position`, for each unit of the tree's intensity.
fn node_importance(node: LightNode, position: vec3f) -> f32 {
    let offset = position - node.center;
    let distance_squared = max(max(dot(offset, offset), node.radius * node.radius), 1e-30);
    let flatness = length(node.axis);
    let cosine = (dot(node.axis, offset) + 0.5 * flatness * node.radius) * inverseSqrt(distance_squared);
    return node.share * (max(cosine, LEAST_FACING * flatness) + 0.25 * (1.0 - flatness)) / distance_squared;
}

fn tree_irradiance(tree: LightTree, position: vec3f) -> f32 {
    return min(tree.intensity * node_importance(light_node(tree, 1u), position), 1e30);
}

// The chances of going on to the first and to the second child.
fn child_chances(tree: LightTree, node: u32, position: vec3f) -> vec2f {
    let both = vec2f(node_importance(light_node(tree, 2u * node), position), node_importance(light_node(tree, 2u * node + 1u), position));
    return both / max(both.x + both.y, 1e-37);
}

fn leaf_emitter(tree: LightTree, leaf: u32) -> u32 {
    return emitter_word(tree.leaves, leaf - (1u << tree.depth));
}

fn pick_emitter(tree: LightTree, position: vec3f, u: f32) -> Pick {
    var node = 1u;
    var chance = 1.0;
    var left = u;
    for (var level = 0u; level < tree.depth; level++) {
        let chances = child_chances(tree, node, position);
        let is_second = left >= chances.x && chances.y > 0.0;
        let taken = select(chances.x, chances.y, is_second);
        left = min((left - select(0.0, chances.x, is_second)) / max(taken, 1e-37), BELOW_ONE);
        chance *= taken;
        node = 2u * node + u32(is_second);
    }
    return Pick(leaf_emitter(tree, node), chance);
}

// The chance that `pick_emitter` ends at `leaf`.
fn leaf_chance(tree: LightTree, position: vec3f, leaf: u32) -> f32 {
    var chance = 1.0;
    for (var node = leaf; node > 1u; node /= 2u) {
        let chances = child_chances(tree, node / 2u, position);
        chance *= select(chances.x, chances.y, (node & 1u) != 0u);
    }
    return chance;
}
