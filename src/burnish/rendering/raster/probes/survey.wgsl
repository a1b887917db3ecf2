// Learn from each probe's first rays whether it lies inside something, beside a wall, or indoors.

#include "rendering/raster/probes/surfel.wgsl"

@group(0) var<storage> ray_results: array<vec2u>;
@group(0) var<storage, read_write> sights: array<Sight>;
@group(0) var<storage, read_write> enclosed: array<atomic<u32>>;
@group(0) var<storage, read_write> enclosed_groups: array<atomic<u32>, 6>;  // for their rays, and for one thread each

const INDOORS = 0.7;  // the share of its rays that something blocks
const ROOMY = 2.5;    // in spacings; what is more cramped is a crevice, whose light is dim and needs no more rays

// The plane is moved a hair toward the probe, so that what lies in the wall's own face counts as beyond it.
fn wall_of(surfel: Surfel, probe: u32) -> vec2u {
    let wall = load_surfel(probe);
    let normal_word = pack4x8snorm(vec4f(wall.face_normal, 0.0));
    let foot = surfel.position - wall.face_normal * dot(surfel.position - wall.position, wall.face_normal);
    let is_upright = abs(dot(wall.face_normal, surfel.face_normal)) < 0.7 && dot(surfel.position - wall.position, wall.face_normal) > 0.0;
    let level = dot(unpack4x8snorm(normal_word).xyz, foot) - 0.02 * surfel.spacing;
    return select(vec2u(0u), vec2u(normal_word, bitcast<u32>(level)), is_upright);
}

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let probe = thread_index(thread);
    if probe >= probe_set.probes {
        return;
    }
    let surfel = load_surfel(probe);
    var counts = vec4f(1e-6, 0.0, 0.0, 0.0);  // of rays: all, escaped, inside something, at a bare back
    var nearness = 1e-6;
    var nearest_wall = 0xffffffffu;
    var sees_a_front = false;
    for (var ray = 0u; ray < bake.rays; ray++) {
        let word = ray_results[ray_slot(probe, ray)].x;
        let is_hit = (word & (UNDER_FACE | ESCAPED)) == 0u;
        counts += vec4f((vec4u(~word, word, word, word) & vec4u(UNDER_FACE, ESCAPED, MET_INSIDE, MET_BARE_BACK)) != vec4u(0u));
        nearness += select(0.0, exp2(4.0 - 0.5 * f32(word >> LENGTH_SHIFT)), is_hit);
        nearest_wall = select(nearest_wall, min(nearest_wall, word), (word & MET_WALL) != 0u);
        sees_a_front |= is_hit && (word & MET_INSIDE) == 0u && !load_surfel(word & MET_PROBE).is_back;
    }
    let open = counts.y / counts.x;
    // The back of a double-sided face is a fair thing to see, unless the probe is shut in behind it.
    let backs = select(counts.w, counts.z, counts.y == 0.0) / counts.x;
    var sight = Sight(bake.rays, 1.0 - smoothstep(0.15, 0.6, backs), vec2u(0u), counts.x / nearness);
    if nearest_wall >> LENGTH_SHIFT <= length_code(4.0) {
        sight.wall = wall_of(surfel, nearest_wall & MET_PROBE);
    }
    // The inside of a closed, double-sided mesh is enclosed too, but nothing lights it.
    let is_hollow = surfel.is_back && open == 0.0 && !sees_a_front;
    if 1.0 - open > INDOORS && sight.room > ROOMY && sight.trust > 0.5 && !is_hollow {
        sight.rays = bake.enclosed_rays;
        let place = atomicAdd(&enclosed[0], 1u);
        atomicStore(&enclosed[1u + place], probe);
        if place % GROUP_SIZE == 0u {
            atomicAdd(&enclosed_groups[0], 1u);
            atomicStore(&enclosed_groups[1], bake.enclosed_rays);
            atomicStore(&enclosed_groups[2], 1u);
            atomicAdd(&enclosed_groups[3], 1u);
            atomicStore(&enclosed_groups[4], 1u);
            atomicStore(&enclosed_groups[5], 1u);
        }
    }
    sights[probe] = sight;
}
