// Learn from each probe's first rays whether it lies inside something, beside a wall, or indoors.

#include "rendering/raster/probes/surfel.wgsl"

@group(0) var<storage> ray_results: array<vec2u>;
@group(0) var<storage, read_write> sights: array<Sight>;
@group(0) var<storage, read_write> enclosed: array<atomic<u32>>;
@group(0) var<storage, read_write> enclosed_groups: array<atomic<u32>, 6>;  // for their rays, and for one thread each

// A probe is indoors if it sees little sky, and so does what it sees. The underside of an object in the open is not.
const INDOORS = 0.25;
const ROOMY = 4.0;  // in spacings; what is more cramped is a crevice, whose light is dim and needs no more rays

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
fn look_round(thread: Thread) {
    let probe = min(thread_index(thread), probe_set.probes - 1u);
    let surfel = load_surfel(probe);
    var counts = vec4f(1e-6, 0.0, 0.0, 0.0);  // of rays: all, escaped, inside something, at a bare back
    var nearness = 1e-6;
    var nearest_wall = 0xffffffffu;
    // Lavapipe compiles a kernel again at each dispatch if a uniform alone says how long its loop runs.
    for (var slot = probe; slot < ray_slot(probe, bake.rays); slot += probe_set.probes) {
        let word = ray_results[slot].x;
        let is_hit = (word & (UNDER_FACE | ESCAPED)) == 0u;
        counts += vec4f((vec4u(~word, word, word, word) & vec4u(UNDER_FACE, ESCAPED, MET_INSIDE, MET_BARE_BACK)) != vec4u(0u));
        nearness += select(0.0, exp2(4.0 - 0.5 * f32(word >> LENGTH_SHIFT)), is_hit);
        nearest_wall = select(nearest_wall, min(nearest_wall, word), (word & MET_WALL) != 0u);
    }
    let open = counts.y / counts.x;
    // The back of a double-sided face is a fair thing to see, unless the probe is shut in behind it.
    let backs = select(counts.w, counts.z, counts.y == 0.0) / counts.x;
    var sight = Sight(bake.rays, 1.0 - smoothstep(0.15, 0.6, backs), vec2u(0u), counts.x / nearness, open);
    if nearest_wall >> LENGTH_SHIFT <= length_code(4.0) {
        sight.wall = wall_of(surfel, nearest_wall & MET_PROBE);
    }
    sights[probe] = sight;
}

@compute @workgroup_size(GROUP_SIZE)
fn list_enclosed(thread: Thread) {
    let probe = min(thread_index(thread), probe_set.probes - 1u);
    let sight = sights[probe];
    let may_be = probe == thread_index(thread) && sight.open <= INDOORS && sight.room >= ROOMY && sight.trust >= 0.5;
    var seen = vec3f(1e-6, 0.0, 0.0);  // of the surfaces that it met: their count, their openness, and the fronts
    for (var ray = 0u; ray < select(0u, bake.rays, may_be); ray++) {
        let word = ray_results[ray_slot(probe, ray)].x;
        if (word & (UNDER_FACE | ESCAPED | MET_BARE_BACK)) == 0u {
            seen += vec3f(1.0, sights[word & MET_PROBE].open, f32(!load_surfel(word & MET_PROBE).is_back));
        }
    }
    // The inside of a closed, double-sided mesh is enclosed too, but no sky lights it.
    let is_hollow = load_surfel(probe).is_back && sight.open + seen.y + seen.z == 0.0;
    if may_be && seen.y < INDOORS * seen.x && !is_hollow {
        sights[probe].rays = bake.enclosed_rays;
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
}
