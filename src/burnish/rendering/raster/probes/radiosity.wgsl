// From the rays to light. `gather_direct` sums what arrives straight from the lights, each `sweep` passes that on by
// one bounce, and `gather_bounced` stores what each probe then sees. None of them traces a ray.

#include "rendering/raster/probes/focused.wgsl"

// The threads that share a probe's rays, and the sum of what they found: team.wgsl, or no_team.wgsl beside it.
#slot const TEAM
#slot fn team_sum(thread: Thread, part: mat4x4f) -> mat4x4f

struct Direct {
    light: vec3f,       // that its surface spreads widely, of all that arrives unbounced
    shares: u32,        // this and the next are words of probe.wgsl
    emitted: vec3f,     // the part of `light` that comes from emitters
    tint: u32,
    sources: vec2u,
    areas: u32,
}

@group(0) var<storage> ray_results: array<vec2u>;
@group(0) var<storage> light_results: array<vec2u>;
@group(0) var<storage> sights: array<Sight>;
@group(0) var<storage, read_write> directs: array<Direct>;
@group(0) var radiosities: texture_2d<u32>;  // for each probe: its radiance; its albedo and trust; its wall, and the unknown share
@group(0) var new_radiosities: texture_storage_2d<rgba32uint, write>;
@group(0) var new_probes: texture_storage_2d<rgba32uint, write>;

// A probe sums endless bounces by taking what it knows nothing of to be lit as it is itself. That is exact in a white
// furnace, but a wild guess if little is lost in a bounce. So the share that a loss this large would leave is passed on
// as unknown, for the probes that see it to settle. The last loss gives a closed white room an answer.
const LEAST_LOSS = 0.2;
const LEAST_LAST_LOSS = 0.01;

// What a ray met, or the mean of that over a hemisphere: the radiance that is known, and an albedo for the rest.
struct Met {
    radiance: vec3f,
    albedo: vec3f,
}

fn probe_of(thread: Thread) -> u32 {
    return min(thread_index(thread) / TEAM, probe_set.probes - 1u);
}

fn first_ray(thread: Thread) -> u32 {
    return thread.id.x % TEAM;
}

fn with_bounces(direct: vec3f, met: Met, least_loss: f32) -> vec3f {
    return (direct + met.radiance) / max(1.0 - met.albedo, vec3f(least_loss));
}

fn pass_on(probe: u32, direct: vec3f, met: Met) {
    let albedo = load_finish(probe).albedo;
    let sight = sights[probe];
    let unknown = pack4x8unorm(vec4f(0.0, 0.0, 0.0, 1.0 - (1.0 - max3(met.albedo)) / LEAST_LOSS));
    let light = pack_light(albedo * with_bounces(direct, met, LEAST_LOSS));
    textureStore(new_radiosities, table_place(probe), vec4u(light, pack4x8unorm(vec4f(albedo, sight.trust)), sight.wall.x | unknown, sight.wall.y));
}

fn is_hit(word: u32) -> bool {
    return (word & (UNDER_FACE | ESCAPED)) == 0u;
}

// The cosine of a ray, or 0 if it tells nothing.
fn ray_cosine(word: u32, shift: vec2f, ray: u32, rays: u32) -> f32 {
    return select(0.0, ray_height(shift, ray, rays), (word & UNDER_FACE) == 0u);
}

struct FromLights {
    light: vec3f,
    emitted: vec3f,
    tint: vec3f,
    visibilities: mat3x4f,  // of the eight sources, and of the area lights
}

fn from_lights(thread: Thread, open: f32) -> FromLights {
    let probe = probe_of(thread);
    var sum: FromLights;
    var offered: mat3x4f;
    var arrived: mat3x4f;
    var untinted = vec3f(0.0);
    for (var ray = first_ray(thread); ray < bake.light_rays; ray += TEAM) {
        let slot = bake.light_slots[ray];
        let result = light_results[ray_slot(probe, ray)];
        let passed = unpack4x8unorm(result.x);
        let light = unpack_light(result.y);
        let channel = vec4u(select(select(12u, 8u + slot.y, slot.x == TOWARD_AREA), slot.y, slot.x == TOWARD_SOURCE));
        let lanes = vec4u(0u, 1u, 2u, 3u);
        let own = mat3x4f(vec4f(channel == lanes), vec4f(channel == lanes + 4u), vec4f(channel == lanes + 8u)) * luminance(light);
        offered += own;
        arrived += own * passed.a;
        if slot.x == TOWARD_EMITTER {
            sum.emitted += light * passed.rgb;
        } else {
            sum.light += light * passed.rgb;
            untinted += light * passed.a;
        }
    }
    let all_offered = team_sum(thread, mat4x4f(offered[0], offered[1], offered[2], vec4f(untinted, 0.0)));
    let all_arrived = team_sum(thread, mat4x4f(arrived[0], arrived[1], arrived[2], vec4f(sum.light, 0.0)));
    sum.light = all_arrived[3].rgb;
    sum.emitted = team_sum(thread, mat4x4f(vec4f(sum.emitted, 0.0), vec4f(), vec4f(), vec4f()))[0].rgb;
    sum.tint = (sum.light + 1e-30) / (all_offered[3].rgb + 1e-30);
    // A light under the horizon can still reach a mapped normal, and then the openness is the best guess.
    for (var column = 0u; column < 3u; column++) {
        sum.visibilities[column] = select(vec4f(open * open), all_arrived[column] / max(all_offered[column], vec4f(1e-30)), all_offered[column] > vec4f(0.0));
    }
    return sum;
}

@compute @workgroup_size(GROUP_SIZE)
fn gather_direct(thread: Thread) {
    let probe = probe_of(thread);
    let surfel = load_surfel(probe);
    let frame = probe_frame(surfel.normal_word);
    let shift = shift_of(surfel);
    let rays = sights[probe].rays;
    var sky = vec4f(vec3f(1e-30), 1e-6);  // in the open, with the sum of the cosines; `arriving` is what is not blocked
    var arriving = vec4f(0.0);
    var emitted = vec3f(0.0);
    var returned = vec3f(0.0);  // the albedo of what blocks the view
    for (var ray = first_ray(thread); ray < rays; ray += TEAM) {
        let result = ray_results[ray_slot(probe, ray)];
        let cosine = ray_cosine(result.x, shift, ray, rays);
        // Neighbours' rays fill the gaps between these, so any more blur would only spread the sky behind what blocks it.
        let radiance = vec4f(environment_radiance(frame * ray_direction(shift, ray, rays), PI / f32(rays * surfel.colors)), 1.0) * cosine;
        sky += radiance;
        if is_hit(result.x) {
            emitted += unpack_light(result.y) * cosine;
            returned += load_finish(result.x & MET_PROBE).albedo * cosine;
        } else {
            arriving += radiance * unpack4x8unorm(result.y);
        }
    }
    let sums = team_sum(thread, mat4x4f(sky, arriving, vec4f(emitted, 0.0), vec4f(returned, 0.0)));
    sky = sums[0];
    arriving = sums[1];
    let open = saturate(arriving.a / sky.a);
    let shares = vec4f(select(vec3f(open), saturate(arriving.rgb / sky.rgb), sky.rgb > vec3f(1e-20)), open);
    let lights = from_lights(thread, open);
    let from_emitters = sums[2].rgb / sky.a + lights.emitted;
    // The same product as a pixel's, so that what bounces is what is seen.
    let light = environment_diffuse(frame[2]) * shares.rgb + from_emitters + focused_light(probe) + lights.light * load_finish(probe).scattered;
    let sources = vec2u(pack4x8unorm(lights.visibilities[0]), pack4x8unorm(lights.visibilities[1]));
    let tint = pack4x8unorm(vec4f(lights.tint, sights[probe].trust));
    directs[probe] = Direct(light, pack4x8unorm(sqrt(shares)), from_emitters, tint, sources, pack4x8unorm(lights.visibilities[2]));
    pass_on(probe, light, Met(vec3f(0.0), sums[3].rgb / sky.a));
}

// A probe that cannot speak for the point that was hit counts as unknown, so no light leaks in from behind a wall.
fn met_by(surfel: Surfel, word: u32) -> Met {
    let texel = table_texel(radiosities, word & MET_PROBE);
    let finish = unpack4x8unorm(texel.y);
    let speaks = (word & MET_BARE_BACK) == 0u && finish.a > 0.5 && !is_beyond_wall(texel.zw, surfel.position);
    let unknown = select(1.0, unpack4x8unorm(texel.z).a, speaks) * f32(is_hit(word));
    return Met(select(vec3f(0.0), unpack_light(texel.x), is_hit(word) && speaks), finish.rgb * unknown);
}

fn mean_met(thread: Thread, surfel: Surfel, rays: u32) -> Met {
    let probe = probe_of(thread);
    let shift = shift_of(surfel);
    var sum: Met;
    var cosines = 1e-6;
    for (var ray = first_ray(thread); ray < rays; ray += TEAM) {
        let word = ray_results[ray_slot(probe, ray)].x;
        let cosine = ray_cosine(word, shift, ray, rays);
        let met = met_by(surfel, word);
        sum = Met(sum.radiance + met.radiance * cosine, sum.albedo + met.albedo * cosine);
        cosines += cosine;
    }
    let sums = team_sum(thread, mat4x4f(vec4f(sum.radiance, cosines), vec4f(sum.albedo, 0.0), vec4f(), vec4f()));
    return Met(sums[0].rgb / sums[0].a, sums[1].rgb / sums[0].a);
}

@compute @workgroup_size(GROUP_SIZE)
fn sweep(thread: Thread) {
    let probe = probe_of(thread);
    pass_on(probe, directs[probe].light, mean_met(thread, load_surfel(probe), sights[probe].rays));
}

// Sums over the rays of what blocks them: its radiance and its cover, and those times the Zernike terms.
struct Moments {
    rays: f32,
    met: vec4f,
    low: mat4x4f,
    fifth: vec4f,
    high: vec4f,  // terms 6 to 9, of the cover only
}

@compute @workgroup_size(GROUP_SIZE)
fn gather_bounced(thread: Thread) {
    let probe = probe_of(thread);
    let surfel = load_surfel(probe);
    let shift = shift_of(surfel);
    let sight = sights[probe];
    let direct = directs[probe];
    let arriving = with_bounces(direct.light, mean_met(thread, surfel, sight.rays), LEAST_LAST_LOSS);
    var m: Moments;
    for (var ray = first_ray(thread); ray < sight.rays; ray += TEAM) {
        let word = ray_results[ray_slot(probe, ray)].x;
        let what = met_by(surfel, word);
        let met = vec4f(what.radiance + what.albedo * arriving, f32(is_hit(word)));
        let terms = zernike(ray_direction(shift, ray, sight.rays));
        m.rays += f32((word & UNDER_FACE) == 0u);
        m.met += met;
        m.low += mat4x4f(terms.low * met.r, terms.low * met.g, terms.low * met.b, terms.low * met.a);
        m.fifth += terms.high.x * met;
        m.high += vec4f(terms.high.yzw, terms.last) * met.a;
    }
    let sums = team_sum(thread, mat4x4f(vec4f(m.rays), m.met, m.fifth, m.high));
    m = Moments(sums[0].x, sums[1], team_sum(thread, m.low), sums[2], sums[3]);
    let mean = m.met.rgb / max(m.met.a, 1e-6);
    let per_ray = 1.0 / max(m.rays, 1e-6);
    let scale = per_ray / TERM_RANGE;
    let relative = 1.0 / max(m.met.rgb * DEPARTURE_RANGE, vec3f(1e-30));
    // Emitters are spread over all that is covered: their own directions are too sharp for these terms.
    let with_emitters = mean + direct.emitted / max(m.met.a * per_ray, 0.25);
    let first = PROBE_TEXELS * probe;
    textureStore(new_probes, table_place(first), vec4u(direct.sources, direct.shares, pack_light(max(arriving - direct.light, vec3f(0.0)) + direct.emitted)));
    textureStore(new_probes, table_place(first + 1u), vec4u(
        pack_light(with_emitters),
        (surfel.normal_word & 0xffffu) | pack4x8snorm(vec4f(0.0, 0.0, m.met.a * per_ray, m.high.w * scale)),
        pack4x8snorm(m.low[3] * scale),
        pack4x8snorm(vec4f(m.fifth.a, m.high.xyz) * scale),
    ));
    textureStore(new_probes, table_place(first + 2u), vec4u(
        pack4x8snorm((m.low[0] - mean.r * m.low[3]) * relative.r),
        pack4x8snorm((m.low[1] - mean.g * m.low[3]) * relative.g),
        pack4x8snorm((m.low[2] - mean.b * m.low[3]) * relative.b),
        pack4x8snorm(vec4f((m.fifth.rgb - mean * m.fifth.a) * relative, 0.0)),
    ));
    textureStore(new_probes, table_place(first + 3u), vec4u(direct.tint, direct.areas, sight.wall));
}
