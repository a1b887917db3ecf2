// A branch is a chain of single rays. A work item starts at most two: one for its reflection and one through its glass.
// Where a branch lands, it goes on along the stronger of the two, and the probes stand in for the other.

struct Branch {
    origin: vec3f,
    width: f32,        // of the pixel's cone at the origin
    direction: vec3f,  // unit
    widening: f32,     // of that cone, in radians
    weight: vec3f,     // what is left of the light that this ray finds; 0 once the branch has ended
    spread: f32,       // of all the lobes so far, in radians
    beyond: vec3f,     // the radiance that the ray finds if it leaves the scene
    pattern: u32,      // its point in its pattern of neighbouring pixels, and above that the pattern's side
    absorption: vec3f,
    thickness: f32,
    is_seen_through: u32,  // it has met no mirror, so it may show the picture's background
}

// What a branch has found, for a weight of 1 at its start.
struct Found {
    light: vec3f,
    escaped: f32,    // 1 if its first ray left the scene
    through: vec3f,  // the share that reached the picture's background
    kin: u32,        // its instance and its kind: only equals are blurred together
}

// What stays with the item that started a branch, and so is not blurred.
struct Start {
    weight: vec3f,
    side: u32,  // of its pattern, in pixels
    beyond: vec3f,
}

@group(0) var<storage, read_write> branches: array<Branch>;
@group(0) var<storage, read_write> found: array<Found>;
@group(0) var<storage, read_write> starts: array<Start>;
@group(0) var<storage, read_write> branch_links: array<vec2u>;  // for each item, its two branches plus 1, or 0
@group(0) var<storage, read_write> branch_count: atomic<u32>;
