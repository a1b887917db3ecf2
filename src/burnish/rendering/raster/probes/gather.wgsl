// One sweep over the probes. Each follows the rays of its hemisphere, and stores what it found. It also passes on
// the radiance that leaves it, which the next sweep sees as bounced light.

#include "rendering/raster/probes/maps.wgsl"
#include "rendering/raster/probes/floor.wgsl"
#include "rendering/raster/probes/probe.wgsl"

@group(0) var<uniform> sweep: Sweep;
@group(0) var sites: texture_2d<u32>;
@group(0) var<storage, read> depths: array<vec2u>;
@group(0) var<storage, read> radiances: array<u32>;  // the front and back of each probe, from the sweep before
@group(0) var<storage, read_write> outlets: array<u32>;
@group(0) var<storage, read_write> openness: array<f32>;
@group(0) var gathered: texture_storage_2d<rgba32uint, write>;

const CLEARANCE = 0.4;       // of a texel: what is lower than this over a probe's plane may be its own surface
const PLANE_ERROR = 0.003;   // radians by which rounding may tilt that plane
const LEAST_OPEN = 1e-3;     // gives a closed white room an answer
const BACK_OPEN = 0.3;       // how open the back of a one-sided face is taken to be
const FOOT_STEP = 0.02;      // of the scene's radius: about one step of the floor's grid
const IS_GUESS = 1u;         // the lowest bit of a radiance marks such a back

struct Hit {
    cover: f32,   // 0 where the ray escapes
    outlet: u32,  // of the radiance that it meets
}

// A face blocks the ray if it stands above the probe's own plane, which no part of a convex shape does.
fn hit_in_map(site: Surfel, bundle: Bundle, is_reversed: bool) -> Hit {
    let sign = select(1.0, -1.0, is_reversed);
    let at = projected(bundle, site.position - maps.centre);
    let texel = clamp(floor(at.xy), vec2f(0.0), vec2f(maps.size - 1.0));
    let words = depths[2u * texel_index(bundle, texel.x, texel.y) + u32(is_reversed)];
    let normal = site.face_normal * bundle.frame;
    let slopes = normal.xy * bundle.texel;
    let ahead = vec2f(depth_in(words.x), depth_in(words.y)) - sign * at.z;
    let heights = ahead * (sign * normal.z - PLANE_ERROR) + dot(slopes, texel + 0.5 - at.xy);
    let clearance = CLEARANCE * (abs(slopes.x) + abs(slopes.y)) + maps.slack + 2e-4 * maps.radius;
    let is_inside = !HAS_FLOOR || all(abs(texel + 0.5 - at.xy) <= vec2f(0.501));
    let blocks = select(vec2f(-1.0), min(heights - clearance, ahead), words != vec2u(0u)) > vec2f(0.0);
    let outlet = select(2u * probe_in(words.y) + 1u, 2u * probe_in(words.x), blocks.x);
    return Hit(f32(is_inside && any(blocks)), outlet);
}

fn hit_on_floor(site: Surfel, direction: vec3f) -> Hit {
    let height = dot(occlusion_scene.floor.plane, vec4f(site.position, 1.0));
    let descent = -dot(occlusion_scene.floor.plane.xyz, direction);
    // The foot of a wall must not read the floor's probes behind that wall.
    let start = site.position + site.face_normal * (FOOT_STEP * maps.radius);
    let coordinates = floor_coordinates(start + direction * (max(height, 0.0) / max(descent, 1e-6)));
    let off_middle = abs(coordinates - occlusion_scene.floor.middle) / occlusion_scene.floor.half_size;
    let is_round = occlusion_scene.floor.is_round != 0u;
    let is_within = select(max(off_middle.x, off_middle.y), dot(off_middle, off_middle), is_round) <= 1.0;
    let outlet = 2u * floor_probe(floor_grid_place(coordinates) + 0.5);
    return Hit(select(0.0, occlusion_scene.floor.opacity, descent > 0.0 && is_within), outlet);
}

fn trace(site: Surfel, bundle: Bundle, is_reversed: bool) -> Hit {
    let near = hit_in_map(site, bundle, is_reversed);
    if !HAS_FLOOR {
        return near;
    }
    let far = hit_on_floor(site, select(bundle.frame[2], -bundle.frame[2], is_reversed));
    return Hit(max(near.cover, far.cover), select(far.outlet, near.outlet, near.cover > 0.0));
}

// A ray under the flat face tells nothing, so the others stand in for it.
fn over_the_face(site: Surfel, direction: vec3f) -> f32 {
    return saturate(30.0 * dot(site.face_normal, direction));
}

// Sums over a hemisphere's rays. `cosines`, `sky`, `lost` and `bounced` are weighted by the cosine.
struct Sums {
    rays: f32,
    cosines: f32,
    sky: vec3f,
    lost: vec4f,      // of the sky, and of the cosines
    bounced: vec3f,
    backs: f32,       // the cosines of rays that meet a face from behind
    met: vec4f,       // radiance and cover; the rest are that times the Zernike terms
    low: mat4x4f,
    fifth: vec4f,
    high: vec4f,      // terms 6 to 9, of the cover only
}

fn hemisphere_sums(site: Surfel, frame: mat3x3f, trust_in_guesses: f32) -> Sums {
    var sums: Sums;
    for (var index = 0u; index < sweep.rays; index++) {
        let ray = table_texel(rays, sweep.first_ray + index);
        let bundle = bundle_of(index * sweep.stride, ray);
        let is_reversed = dot(site.normal, bundle.frame[2]) < 0.0;
        let direction = select(bundle.frame[2], -bundle.frame[2], is_reversed);
        let weight = over_the_face(site, direction);
        let cosine = weight * dot(site.normal, direction);
        let shared_pair = unpack2x16float(ray.z);
        let sky = select(
            vec3f(unpack2x16float(ray.y), shared_pair.x), vec3f(shared_pair.y, unpack2x16float(ray.w)), is_reversed
        );
        let hit = trace(site, bundle, is_reversed);
        let word = radiances[hit.outlet];
        let light = unpack_light(word & ~IS_GUESS) * select(1.0, trust_in_guesses, (word & IS_GUESS) != 0u);
        let met = vec4f(light, 1.0) * (hit.cover * weight);
        let terms = zernike(direction * frame);
        sums.rays += weight;
        sums.cosines += cosine;
        sums.sky += sky * cosine;
        sums.lost += vec4f(sky, 1.0) * (hit.cover * cosine);
        sums.bounced += light * (hit.cover * cosine);
        sums.backs += select(0.0, hit.cover * cosine, (hit.outlet & 1u) != 0u);
        sums.met += met;
        sums.low += mat4x4f(terms.low * met.r, terms.low * met.g, terms.low * met.b, terms.low * met.a);
        sums.fifth += terms.high.x * met;
        sums.high += vec4f(terms.high.yzw, terms.last) * met.a;
    }
    return sums;
}

struct SourceLight {
    visibilities: vec2u,
    shown: vec3f,  // by a white surface
}

fn source_light(site: Surfel, open: f32) -> SourceLight {
    var light: SourceLight;
    for (var index = 0u; index < sweep.source_count; index++) {
        let source = sweep.sources[index];
        var arriving = 0.0;
        var offered = 0.0;
        let is_up = dot(site.normal, source.direction) > source.set_below;
        for (var map = source.first_map; map < source.first_map + select(0u, source.maps, is_up); map++) {
            let bundle = bundle_of(map, table_texel(rays, map));
            let cosine = saturate(dot(site.normal, bundle.frame[2])) * over_the_face(site, bundle.frame[2]);
            offered += cosine;
            arriving += cosine * (1.0 - trace(site, bundle, false).cover);
        }
        // A source under the horizon can still reach a mapped normal, and then the openness is the best guess.
        let doubt = max(0.02 * f32(source.maps) - offered, 0.0);
        let byte = u32(255.0 * (arriving + doubt * open * open) / (offered + doubt) + 0.5) << (8u * (index % 4u));
        light.visibilities |= select(vec2u(byte, 0u), vec2u(0u, byte), index >= 4u);
        light.shown += source.irradiance * (arriving / (PI * f32(source.maps)));
    }
    return light;
}

// The light on a surface that is `open` to the sky, if all that hides the rest is as bright as itself.
fn with_endless_bounces(from_the_sky: vec3f, open: f32, albedo: vec3f) -> vec3f {
    return from_the_sky / (1.0 - albedo * (1.0 - open));
}

fn pass_on(site: Surfel, sums: Sums, open: f32, from_sources: vec3f) {
    let finish = unpack4x8unorm(site.finish);
    let albedo = finish.rgb * finish.rgb;
    let per_cosine = 1.0 / max(sums.cosines, 1e-6);
    let sky = sums.sky * per_cosine;
    let direct = sky - sums.lost.rgb * per_cosine;
    let guessed = with_endless_bounces(mix(direct, sky, LEAST_OPEN), mix(open, 1.0, LEAST_OPEN), albedo);
    let ambient = select(direct + sums.bounced * per_cosine, guessed, sweep.is_first != 0u);
    let leaving = albedo * (ambient + from_sources * finish.a * finish.a) + site.emission / occlusion_scene.unit;
    outlets[site.outlet] = pack_light(leaving) & ~IS_GUESS;
    if site.is_one_sided {
        let behind = albedo * with_endless_bounces(BACK_OPEN * sky, BACK_OPEN, albedo);
        outlets[site.outlet + 1u] = pack_light(behind) | IS_GUESS;
    }
}

// A probe that is shut in, or sees mostly backs, may lie inside another object. Its darkness must not spread.
fn trust(sums: Sums, open: f32) -> f32 {
    let fronts = 1.0 - smoothstep(0.15, 0.6, sums.backs / max(sums.cosines, 1e-6));
    return max(fronts * saturate(open / 0.03), 0.01);
}

fn store_probe(index: u32, sums: Sums, open: f32, normal_bytes: vec2f, visibilities: vec2u) {
    let arriving = saturate(1.0 - sums.lost.rgb / max(sums.sky, vec3f(1e-12)));
    let shares = vec4f(select(vec3f(open), arriving, sums.sky > vec3f(1e-12)), open);
    let bounced = pack_light(sums.bounced / max(sums.cosines, 1e-6));
    let mean = sums.met.rgb / max(sums.met.a, 1e-6);
    let per_ray = 1.0 / max(sums.rays, 1e-6);
    let scale = per_ray / TERM_RANGE;
    let relative = 1.0 / max(sums.met.rgb * DEPARTURE_RANGE, vec3f(1e-12));
    let texels = array(
        vec4u(visibilities, pack4x8unorm(sqrt(shares)), bounced),
        vec4u(
            pack_light(mean),
            pack4x8snorm(vec4f(normal_bytes, sums.met.a * per_ray, sums.high.w * scale)),
            pack4x8snorm(sums.low[3] * scale),
            pack4x8snorm(vec4f(sums.fifth.a, sums.high.xyz) * scale),
        ),
        vec4u(
            pack4x8snorm((sums.low[0] - mean.r * sums.low[3]) * relative.r),
            pack4x8snorm((sums.low[1] - mean.g * sums.low[3]) * relative.g),
            pack4x8snorm((sums.low[2] - mean.b * sums.low[3]) * relative.b),
            pack4x8snorm(vec4f((sums.fifth.rgb - mean * sums.fifth.a) * relative, trust(sums, open))),
        ),
    );
    textureStore(gathered, table_place(PROBE_TEXELS * index), texels[0]);
    textureStore(gathered, table_place(PROBE_TEXELS * index + 1u), texels[1]);
    textureStore(gathered, table_place(PROBE_TEXELS * index + 2u), texels[2]);
}

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let index = thread_index(thread);
    if index >= sweep.probes {
        return;
    }
    let site = load_site(4u * index);
    let normal_word = pack4x8snorm(vec4f(octahedral_from_direction(site.normal), 0.0, 0.0));
    // The backs that a shut-in probe sees are shut in too, and dark.
    let sums = hemisphere_sums(site, probe_frame(normal_word), saturate(20.0 * openness[index]));
    let open = saturate(1.0 - sums.lost.a / max(sums.cosines, 1e-6));
    let sources = source_light(site, open);
    openness[index] = open;
    pass_on(site, sums, open, sources.shown);
    store_probe(index, sums, open, unpack4x8snorm(normal_word).xy, sources.visibilities);
}
