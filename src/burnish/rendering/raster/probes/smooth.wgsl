// Average each node with the probes round it. That joins their interleaved rays, fills the followers, and gives a
// probe that lies inside another object the light of those outside, so that contacts get no dark seam.

#include "rendering/raster/probes/focused.wgsl"

const LINKS = 9u;  // a node's own probe, and that probe's neighbours

@group(0) var<storage> sights: array<Sight>;
@group(0) var<storage> enclosed: array<u32>;
@group(0) var<storage, read_write> links: array<u32>;  // for each link in turn, every node's: a probe, under a weight of 10 bits
@group(0) var radiosities: texture_2d<u32>;
@group(0) var rough_probes: texture_2d<u32>;
@group(0) var new_probes: texture_storage_2d<rgba32uint, write>;
@group(3) var<uniform> smoothing: vec4u;

fn link_slot(node: u32, link: u32) -> u32 {
    return link * probe_set.nodes + node;
}

fn linked_probe(node: u32, surfel: Surfel, link: u32) -> u32 {
    if HAS_TILED_FLOOR && node >= probe_set.first_floor_probe && node < probe_set.probes {
        let step = (vec2f(vec2u((link + 4u) % 3u, (link + 4u) / 3u % 3u)) - 1.0) * (surfel.spacing / probe_set.floor.side);
        return select(nearest_of(near_in_tiles(place_on_floor(surfel.position) + step)), node, link == 0u);
    }
    let owner = load_owner(select(node - (probe_set.probes - probe_set.first_floor_probe), node, node < probe_set.probes));
    let in_layout = layout_word(owner.anchor, ANCHOR_PROBE_WORD + link);
    return node_numbers(load_placement(owner.instance), vec3u(in_layout), !owner.is_back).x;
}

@compute @workgroup_size(GROUP_SIZE)
fn link(thread: Thread) {
    let node = min(thread_index(thread), probe_set.nodes - 1u);
    let surfel = load_surfel(node);
    let own = linked_probe(node, surfel, 0u);
    let sight = sights[own];
    let is_follower = node >= probe_set.probes;
    var darkest = 3e38;
    var weights: array<f32, LINKS>;
    var brightnesses: array<f32, LINKS>;
    for (var index = 0u; index < LINKS; index++) {
        let other = linked_probe(node, surfel, index);
        let there = load_surfel(other);
        let texel = table_texel(radiosities, other);
        let finish = unpack4x8unorm(texel.y);
        let apart = (there.position - surfel.position) / surfel.spacing;
        let is_cut_off = is_beyond_wall(sight.wall, there.position) || (sight.trust > 0.5 && is_beyond_wall(texel.zw, surfel.position));
        let nearness = select(1.0, max(exp2(-2.5 * dot(apart, apart)), 0.01), is_follower);
        weights[index] = max(finish.a, 0.01) * nearness * f32(index == 0u || (other != own && !is_cut_off));
        brightnesses[index] = luminance(unpack_light(texel.x)) / max(luminance(finish.rgb), 0.01);
        darkest = select(darkest, min(darkest, brightnesses[index]), finish.a > 0.5);
        links[link_slot(node, index)] = other;
    }
    for (var index = 0u; index < LINKS; index++) {
        // A probe inside a wall has neighbours on both sides. It takes after the darker, or light would leak through.
        let dimness = min((darkest + 1e-30) / (brightnesses[index] + 1e-30), 1.0);
        let weight = weights[index] * select(dimness * f32(weights[index] > 0.011 || darkest > 1e38), 1.0, sight.trust > 0.5);
        links[link_slot(node, index)] |= u32(max(1023.0 * weight + 0.5, f32(index == 0u && (darkest > 1e38 || sight.trust > 0.5)))) << 22u;
    }
}

struct Sums {
    sharp: mat4x4f,  // the visibilities of the sources and of the area lights, and the tint
    sharp_weight: f32,
    shares: vec4f,
    bounced: vec4f,  // with the weight
    radiance: vec3f,
    covers: mat3x4f,
    departures: mat4x4f,
    view_weight: f32,
}

fn signed_bytes(words: vec4u) -> mat4x4f {
    return mat4x4f(unpack4x8snorm(words.x), unpack4x8snorm(words.y), unpack4x8snorm(words.z), unpack4x8snorm(words.w));
}

@compute @workgroup_size(GROUP_SIZE)
fn smoothen(thread: Thread) {
    let is_indoors = smoothing.x == SMOOTH_INDOORS;
    let count = select(select(probe_set.probes, probe_set.nodes, smoothing.x == SMOOTH_LAST), enclosed[0], is_indoors);
    let listed = min(thread_index(thread), count - 1u);
    let node = select(listed, enclosed[1u + listed], is_indoors);
    let own = links[link_slot(node, 0u)] & MET_PROBE;
    let sight = sights[own];
    // After the first pass, only light that comes from afar is smoothed further: it cannot change quickly.
    let is_whole = smoothing.x == SMOOTH_FIRST || node != own || sight.trust < 0.5;
    let ambient_reach = select(mix(0.1, 1.0, smoothstep(1.5, 6.0, sight.room)), 1.0, is_whole);
    let sharp_reach = select(select(0.05, 0.3, is_indoors), 1.0, is_whole);
    let own_cover = table_texel(rough_probes, PROBE_TEXELS * own + 1u).y;
    let frame = probe_frame(own_cover);

    var s: Sums;
    for (var index = 0u; index < LINKS; index++) {
        let link = links[link_slot(node, index)];
        let first = PROBE_TEXELS * (link & MET_PROBE);
        let light = table_texel(rough_probes, first);
        let cover = table_texel(rough_probes, first + 1u);
        let last = table_texel(rough_probes, first + 3u);
        let sharp = f32(link >> 22u) * select(sharp_reach, 1.0, index == 0u);
        let weight = f32(link >> 22u) * select(ambient_reach, 1.0, index == 0u);
        let roots = unpack4x8unorm(light.z);
        s.sharp += mat4x4f(unpack4x8unorm(light.x), unpack4x8unorm(light.y), unpack4x8unorm(last.y), unpack4x8unorm(last.x)) * sharp;
        s.sharp_weight += sharp;
        s.shares += roots * roots * weight;
        s.bounced += vec4f(unpack_light(light.w), 1.0) * weight;
        // Terms can be mixed only where their frames agree.
        let other_frame = probe_frame(cover.y);
        let agrees = dot(frame[0], other_frame[0]) > 0.9 && dot(frame[2], other_frame[2]) > 0.9;
        let view_weight = select(0.0, weight, agrees) + select(0.0, 1e-3, index == 0u);
        let terms = signed_bytes(cover);
        let covered = view_weight * terms[1].z;
        s.radiance += unpack_light(cover.x) * covered;
        s.covers += mat3x4f(terms[1], terms[2], terms[3]) * view_weight;
        s.departures += signed_bytes(table_texel(rough_probes, first + 2u)) * covered;
        s.view_weight += view_weight;
    }
    // Caustics are sharp, so they join the bounced light only once that is smooth.
    var focused = vec4f(0.0, 0.0, 0.0, 1e-9);
    for (var index = 0u; index < select(0u, LINKS, smoothing.x == SMOOTH_LAST && bake.caustic_step > 0.0); index++) {
        let link = links[link_slot(node, index)];
        let light = focused_light(link & MET_PROBE);
        // Light is not shared across the edge of a focus, in either direction.
        let pair = vec2f(luminance(light), luminance(focused_light(own)));
        let is_alike = node != own || all(pair < 3.0 * pair.yx + 300.0 * bake.caustic_step);
        focused += vec4f(light, 1.0) * (f32(link >> 22u) * select(select(0.02, 0.6, is_alike), 1.0, index == 0u));
    }
    let sharp = s.sharp * (1.0 / max(s.sharp_weight, 1e-9));
    let total = max(s.bounced.a, 1e-9);
    let covers = s.covers * (1.0 / s.view_weight);
    let per_cover = 1.0 / max(s.covers[0].z, 1e-9);
    let departures = s.departures * per_cover;
    let first = PROBE_TEXELS * node;
    textureStore(new_probes, table_place(first), vec4u(pack4x8unorm(sharp[0]), pack4x8unorm(sharp[1]), pack4x8unorm(sqrt(s.shares / total)), pack_light(s.bounced.rgb / total + focused.rgb / focused.a)));
    textureStore(new_probes, table_place(first + 1u), vec4u(pack_light(s.radiance * per_cover), (own_cover & 0xffffu) | (pack4x8snorm(covers[0]) & 0xffff0000u), pack4x8snorm(covers[1]), pack4x8snorm(covers[2])));
    textureStore(new_probes, table_place(first + 2u), vec4u(pack4x8snorm(departures[0]), pack4x8snorm(departures[1]), pack4x8snorm(departures[2]), pack4x8snorm(departures[3])));
    textureStore(new_probes, table_place(first + 3u), vec4u(pack4x8unorm(vec4f(sharp[3].rgb, sight.trust)), pack4x8unorm(sharp[2]), sight.wall));
}
