// Where a direction lies in a panorama.

#include "wgsl/math.wgsl"

// atan2(y, x)/2π, within 2e-6 of a turn (Abramowitz and Stegun 4.4.47). Drivers' own are slower, some coarser,
// and undefined at the origin.
fn turns_of(y: f32, x: f32) -> f32 {
    let t = min(abs(x), abs(y)) / max(max(abs(x), abs(y)), 1e-30);
    let s = t * t;
    let octant = t * (0.999866 + s * (-0.3302995 + s * (0.180141 + s * (-0.085133 + s * 0.0208351)))) / (2.0 * PI);
    let quadrant = select(octant, 0.25 - octant, abs(y) > abs(x));
    let half = select(quadrant, 0.5 - quadrant, x < 0.0);
    return select(half, -half, y < 0.0);
}

// `direction` may have any length.
fn panorama_uv(direction: vec3f) -> vec2f {
    return vec2f(turns_of(direction.z, direction.x) + 0.5, 2.0 * turns_of(length(direction.xz), direction.y));
}
