// The slots of passes/shade.wgsl for a scene with mirrors or glass: start branches, and take them one ray further.

#include "brdf/sampling.wgsl"
#include "rendering/bvh/offset.wgsl"
#include "rendering/raster/branches/branch.wgsl"

// How many rays a branch may have, and whether reflections are traced as well as glass.
#slot const BRANCH_ROUNDS
#slot const TRACES_MIRRORS

const FAINTEST_BRANCH = 0.003;
const ROUGH_SPREAD = 0.04;  // radians. A branch that is blurred this much follows no further mirror: one ray would sparkle.

fn is_primary() -> bool {
    return list_number.x == 0u;
}

fn branch_beam(index: u32) -> Beam {
    let branch = branches[min(index, arrayLength(&branches) - 1u)];
    let frame = basis_around(branch.direction);
    let sideways = mat2x3f(frame[0], frame[1]);
    return Beam(branch.origin, branch.direction, sideways * branch.width, sideways * branch.widening, branch.direction);
}

// A blurred branch sees no sharp highlight, which its few rays would meet only here and there (path regularisation).
fn branch_roughness(index: u32) -> f32 {
    let spread = branches[min(index, arrayLength(&branches) - 1u)].spread;
    return select(0.0, sqrt(min(3.0 * spread, 0.36)), spread >= ROUGH_SPREAD);
}

// Interleaved sampling (Keller and Heidrich 2001): the pixels of a square share out a lobe, and gather.wgsl sums them.
// The square is about as wide as the lobe looks, so that summing it blurs little more than the lobe does.
fn pattern_for(pixel: vec2u, spread: f32, widening: f32) -> u32 {
    let pixels = max(spread / max(widening, 1e-5), select(0.0, min(spread / ROUGH_SPREAD + 1.0, 4.0), spread > ROUGH_SPREAD));
    let side = 1u << u32(clamp(log2(max(pixels, 1e-3)) + 0.5, 0.0, 3.0));
    let place = pixel & vec2u(side - 1u);
    return (place.y * side + place.x) | side << 8u;
}

// The pattern's point in the unit square. A pattern of one pixel takes the lobe's centre.
fn pattern_point(pattern: u32) -> vec2f {
    let count = (pattern >> 8u) * (pattern >> 8u);
    // Neighbours in the picture lie far apart in the lobe. Each round has another order, or its turns would add up or cancel.
    let index = f32(((pattern & 255u) * (23u + 14u * list_number.x) + 5u * list_number.x) % count);
    return vec2f(select(0.0, (index + 0.5) / f32(count), count > 1u), fract(index * 0.618034));
}

// `direction`, kept on the side of the face that `side` points to.
fn kept_on(direction: vec3f, side: vec3f) -> vec3f {
    return normalize_or(direction + side * max(1e-3 - 2.0 * dot(direction, side), 0.0), side);
}

fn leaving(hit: Hit, direction: vec3f, side: vec3f, before: Branch) -> Branch {
    var branch = before;
    branch.direction = kept_on(direction, side);
    branch.origin = offset_origin(hit.surface.position, side, hit.surface.view, hit.corners);
    branch.width = hit.width;
    return branch;
}

fn mirror_share(shaded: Shaded) -> vec3f {
    return shaded.gloss.albedo * select(0.0, shaded.gloss.traced_share, TRACES_MIRRORS);
}

fn reflected_branch(hit: Hit, gloss: Gloss, before: Branch) -> Branch {
    let frame = basis_around(gloss.normal);
    let v = hit.surface.view * frame;
    let alpha = gloss.roughness * gloss.roughness;
    let u = pattern_point(before.pattern);
    let l = select(sample_ggx_visible(vec3f(v.xy, max(v.z, 1e-3)), vec2f(alpha), u), mirrored(v), u.x == 0.0);
    var branch = leaving(hit, frame * l, hit.surface.face_normal, before);
    branch.widening += 2.0 * sqrt(hit.surface.normal_spread);
    branch.spread += 2.0 * alpha;
    branch.beyond = gloss.in_the_open;
    branch.is_seen_through = 0u;
    return branch;
}

fn passing_branch(hit: Hit, passage: Passage, before: Branch) -> Branch {
    let u = pattern_point(before.pattern);
    let slope = passage.spread * sqrt(u.x / (1.0 - u.x)) * on_circle(u.y);  // GGX's slopes
    let direction = basis_around(passage.direction) * vec3f(slope, 1.0);
    let is_turned_back = max3(passage.weight) >= 1.0 && dot(passage.direction, hit.surface.normal) > 0.0;
    var branch = leaving(hit, direction, hit.surface.face_normal * select(-1.0, 1.0, is_turned_back), before);
    branch.widening += 0.3 * sqrt(hit.surface.normal_spread) * f32(passage.thickness > 0.0);
    branch.spread = length(vec2f(branch.spread, passage.spread));
    // The pattern's own points do half of the blurring. A sun must not be narrower than the pixel's cone either.
    let blur = 0.25 * (branch.spread * select(2.0, 1.0, u.x > 0.0) + branch.widening);
    branch.beyond = environment_whole(branch.direction, sqrt(blur), shaded_source_count());
    branch.absorption = max(branch.absorption + passage.absorption, vec3f(0.0));
    branch.thickness = select(branch.thickness, passage.thickness, passage.thickness > 0.0);
    return branch;
}

// The branch's number plus 1, or 0 if there is no room for it.
fn started(branch: Branch, weight: vec3f, kin: u32) -> u32 {
    let index = atomicAdd(&branch_count, 1u);
    if index >= arrayLength(&branches) {
        return 0u;
    }
    branches[index] = branch;
    found[index] = Found(vec3f(0.0), 0.0, vec3f(0.0), kin);
    starts[index] = Start(weight, branch.pattern >> 8u, branch.beyond);
    return index + 1u;
}

// Returns `shaded` less the light that the branches will bring.
fn start_branches(item: u32, pixel: vec2u, beam: Beam, hit: Hit, shaded: Shaded, share: f32) -> Shaded {
    var rest = shaded;
    var links = vec2u(0u);
    var fresh: Branch;
    fresh.weight = vec3f(1.0);
    fresh.widening = length(beam.direction_steps[0]) / length(beam.direction);
    fresh.is_seen_through = 1u;
    let mirrored_share = mirror_share(shaded);
    let bending = 2.0 * sqrt(hit.surface.normal_spread);
    // Parallel rays have no angle between them, so take the one that their pixel spans from the camera.
    let pixel_angle = hit.width / max(abs(hit.depth) * length(beam.direction), 1e-30);
    if max3(mirrored_share) > FAINTEST_BRANCH {
        fresh.pattern = pattern_for(pixel, 2.0 * shaded.gloss.roughness * shaded.gloss.roughness, pixel_angle + bending);
        links.x = started(reflected_branch(hit, shaded.gloss, fresh), mirrored_share * (share * shaded.opacity), 2u * hit.surface.instance);
        rest.indirect_specular -= mirrored_share * shaded.gloss.estimated * f32(links.x != 0u);
    }
    if max3(shaded.passage.weight) > FAINTEST_BRANCH {
        // A solid blurs at two faces, and may magnify that blur as a lens does.
        fresh.pattern = pattern_for(pixel, select(2.0, 8.0, shaded.passage.thickness > 0.0) * shaded.passage.spread, pixel_angle + 0.3 * bending);
        let branch = passing_branch(hit, shaded.passage, fresh);
        links.y = started(branch, shaded.passage.weight * (share * shaded.opacity), 2u * hit.surface.instance + 1u);
        rest.indirect_specular += shaded.passage.weight * branch.beyond * f32(links.y == 0u);
    }
    branch_links[item] = links;
    return rest;
}

fn continue_branch(index: u32, hit: Hit, shaded: Shaded) {
    let before = branches[index];
    var light = total_light(shaded);
    // What a blended surface lets by joins what comes through its glass, or else goes straight on.
    var passage = shaded.passage;
    if max3(passage.weight) == 0.0 {
        passage.direction = before.direction;
    }
    passage.weight = mix(vec3f(1.0), passage.weight, shaded.opacity);
    let mirrored_share = mirror_share(shaded) * (shaded.opacity * f32(before.spread < ROUGH_SPREAD));
    let is_last = list_number.x == BRANCH_ROUNDS;

    var next = passing_branch(hit, passage, before);
    next.weight = passage.weight;
    // Out of rounds or of strength, the probes say how much of the sky lies beyond.
    var unfollowed = passage.weight * next.beyond * shaded.openness;
    if max3(mirrored_share) > max3(passage.weight) && !is_last {
        next = reflected_branch(hit, shaded.gloss, before);
        next.weight = mirrored_share;
    }
    next.weight *= before.weight;
    if is_last || max3(next.weight) < FAINTEST_BRANCH {
        next.weight = vec3f(0.0);
    } else if max3(mirrored_share) > max3(passage.weight) {
        unfollowed -= mirrored_share * shaded.gloss.estimated;
    } else {
        unfollowed = vec3f(0.0);
    }
    found[index].light += before.weight * sane_light(light * shaded.opacity + unfollowed);
    branches[index] = next;
}
