// Light from a disc, which is how a source lifted out of the environment is shaded.

#include "wgsl/math.wgsl"

// The mean of max(n·l, 0) over a disc of this angular radius: a parabola rounds off the corner at the horizon.
fn disc_cosine(n_dot_l: f32, radius: f32) -> f32 {
    let reach = max(0.85 * radius, 1e-4);
    let risen = clamp(n_dot_l + reach, 0.0, 2.0 * reach);
    return max(n_dot_l, risen * risen / (4.0 * reach));
}

// The mean of GGX's D over a disc round `l`, and over a pixel across which the normal changes by √`spread`.
//
// GGX's density of slopes is α² / π(α² + s²)², which is the form factor from a point to a parallel plane α away.
// So its integral over a circle has a closed form. It keeps the energy at every roughness, and a mirror shows
// a sharp disc with no halo. The disc is really an ellipse among slopes, and α may be two widths: a map that keeps
// areas makes their sum round.
fn d_ggx_over_disc(l: vec3f, v: vec3f, alpha: vec2f, radius: f32, spread: f32) -> f32 {
    let h = l + v;
    let length_squared = max(dot(h, h), 1e-8);
    let h_z = max(h.z, 1e-4);
    let slope = h.xy / h_z;

    let round = 0.25 * radius * radius + spread / 6.0;  // a disc with the variance of a square pixel
    let sideways = cross(l, v).xy * (radius / length_squared);
    let lobe_area = alpha.x * alpha.y;
    let disc_area = sqrt(round * (round + dot(sideways, sideways)));
    let diagonal = alpha * alpha + round;
    let determinant = diagonal.x * diagonal.y + dot(diagonal.yx, sideways * sideways);
    let turned = slope.x * sideways.y - slope.y * sideways.x;
    let offset_squared = (dot(diagonal.yx, slope * slope) + turned * turned) * inverseSqrt(determinant);

    let scale = sqrt(determinant) / (lobe_area + disc_area);
    let height_squared = lobe_area * scale;
    let radius_squared = disc_area * scale;
    let outside = height_squared + offset_squared - radius_squared;
    let root = sqrt(outside * outside + 4.0 * height_squared * radius_squared);
    // Two forms of one expression, each free of cancellation on its side of the disc's edge.
    let sum = root + abs(outside);
    let density = select(0.5 * sum / radius_squared, 2.0 * height_squared / sum, outside > 0.0) / (PI * root);
    let secant_squared = length_squared / (h_z * h_z);
    return density * secant_squared * secant_squared;
}
