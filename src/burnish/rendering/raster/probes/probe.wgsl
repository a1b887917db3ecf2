// What a node stores, in PROBE_TEXELS texels. Light is what a white matte surface would show of it.
//
//   0: xy  a byte for the visibility of each source
//      z   square roots of the share of the environment's other light that arrives (rgb), and of the hemisphere (a)
//      w   bounced and emitted light
//   1: x   the mean radiance of whatever blocks the view
//      y   the normal, and terms 0 and 9 of the blocked directions
//      zw  their terms 1 to 8
//   2: xyz terms 1 to 4 of how the red, green and blue of that radiance depart from their means
//      w   term 5 of the three
//   3: x   the tint that glass gives to direct light, and how far the node is trusted
//      y   a byte for the visibility of each area light; the fifth shares the first's
//      zw  the plane of the nearest wall, beyond which the node says nothing

#include "wgsl/math.wgsl"

const TERM_RANGE = 0.5;       // no term but the first of a function between 0 and 1 is larger
const DEPARTURE_RANGE = 3.0;  // relative to the mean

// Zernike polynomials 1 to 9 on the equal-area disc, which are orthonormal over the hemisphere. Term 0 is 1.
struct Zernike {
    low: vec4f,
    high: vec4f,
    last: f32,
}

fn zernike(local: vec3f) -> Zernike {
    let on_disc = local.xy * inverseSqrt(max(1.0 + local.z, 1e-6));
    let p = on_disc * inverseSqrt(max(dot(on_disc, on_disc), 1.0));
    let square = p * p;
    let r2 = square.x + square.y;
    let coma = sqrt(8.0) * (3.0 * r2 - 2.0) * p;
    let trefoil = sqrt(8.0) * p * (square - 3.0 * square.yx);
    return Zernike(
        vec4f(2.0 * p, sqrt(3.0) * (2.0 * r2 - 1.0), sqrt(6.0) * (square.x - square.y)),
        vec4f(sqrt(24.0) * p.x * p.y, coma, trefoil.x),
        trefoil.y,
    );
}

// The frame of a probe's rays and terms, from the two bytes of its normal. The sign that picks between two ways to
// build it is taken from integers, so that all shaders agree on it.
fn probe_frame(word: u32) -> mat3x3f {
    let bytes = abs(vec2i(i32(word << 24u), i32(word << 16u)) >> vec2u(24u));
    let normal = direction_from_octahedral(unpack4x8snorm(word).xy);
    return basis_around(vec3f(normal.xy, select(normal.z, 0.0, bytes.x + bytes.y == 127)));
}

// Three 8-bit mantissas with float32's own exponent (Ward 1991), so that light of any strength fits.
fn pack_light(light: vec3f) -> u32 {
    let bounded = clamp(light, vec3f(0.0), vec3f(1e30));
    let exponent = max(bitcast<u32>(max3(bounded) * 1.002) >> 23u, 8u);
    let mantissas = vec3u(vec3i(bounded * bitcast<f32>((261u - exponent) << 23u) + 0.5));
    return mantissas.x | mantissas.y << 8u | mantissas.z << 16u | exponent << 24u;
}

fn unpack_light(word: u32) -> vec3f {
    let mantissas = vec3i(vec3u(word, word >> 8u, word >> 16u) & vec3u(255u));
    return vec3f(mantissas) * bitcast<f32>((max(word >> 24u, 8u) - 7u) << 23u);
}

fn is_beyond_wall(wall: vec2u, position: vec3f) -> bool {
    return dot(unpack4x8snorm(wall.x).xyz, position) < bitcast<f32>(wall.y);
}
