// Directional albedos, from the fits that tools/fit_albedo.py makes.

#include "brdf/terms.wgsl"
#include "brdf/sampling.wgsl"
#include "brdf/pbr/fits.wgsl"

fn octic(c: mat2x4f, t: f32) -> f32 {
    let t2 = t * t;
    return dot(c[0] + c[1] * (t2 * t2), vec4f(1.0, t, t2, t2 * t));
}

// Two numbers that give the albedo of a GGX lobe under any Schlick Fresnel term.
struct GgxAlbedo {
    loss: f32,  // 1 − E: what a single bounce off a perfect reflector loses
    edge: f32,  // the albedo weighted by (1 − v·h)⁵
}

// The table of the split sum, at one roughness.
struct GgxTable {
    alpha: f32,
    loss: mat2x4f,
    edge: mat2x4f,
    mean: GgxAlbedo,  // cosine-weighted, over all directions
}

fn ggx_table(roughness: f32) -> GgxTable {
    let r = max(roughness, ROUGHNESS_FLOOR);
    let alpha = r * r;
    let root = 2.0 * sqrt(r) - 1.0;
    let mean = GgxAlbedo(alpha * alpha * exp2(octic(GGX_MEAN_LOSS, root)), octic(GGX_MEAN_EDGE, root));
    return GgxTable(alpha, fit_ggx_loss(2.0 * r - 1.0), fit_ggx_edge(2.0 * r - 1.0), mean);
}

fn ggx_albedo(table: GgxTable, cosine: f32) -> GgxAlbedo {
    let x = table.alpha / (cosine + table.alpha);
    let m = 1.0 - cosine;
    let loss = x * x * octic(table.loss, 2.0 * x - 1.0);
    return GgxAlbedo(max(loss, 0.0), max(m * m * m * m * m + x * octic(table.edge, 2.0 * x - 1.0), 0.0));
}

// What Fresnel's equations reflect beyond Schlick's curve, as a share of 1 − f0, at the usual index of 1.5.
// It reaches 0.02 near 60°, which is a quarter of the reflection there.
fn schlick_error(cosine: f32) -> f32 {
    return (f_exact(cosine, 1.5) - f_schlick(vec3f(0.04), cosine).x) / 0.96;
}

// The albedo of a GGX lobe, weighted by that error. An `alpha` of 0 is a mirror.
fn schlick_error_albedo(alpha: f32, cosine: f32) -> f32 {
    let x = alpha / (cosine + alpha);
    return schlick_error(cosine) + x * octic(fit_ggx_schlick_error(2.0 * sqrt(alpha) - 1.0), 2.0 * x - 1.0);
}

// An estimate for anisotropic GGX, where `table` is at the RMS of the two widths. Masking depends on w only through
// α·tan θ in its own plane (Heitz 2014), and the Fresnel angle mostly through that α.
// The small factors are measured margins that keep the model from gaining energy.
fn stretched_ggx_albedo(table: GgxTable, w: vec3f, alpha: vec2f) -> GgxAlbedo {
    let excess = max(alpha.x - alpha.y, 0.0);
    let loss = ggx_albedo(table, w.z / length(vec2f(length(w.xy * alpha) / table.alpha, w.z))).loss * (1.0 - 0.11 * excess);
    let along = (w.x * w.x + 1e-7) / (dot(w.xy, w.xy) + 2e-7);
    let narrow = alpha.y * (1.0 - 0.55 * sqrt(excess));
    let in_plane_squared = mix(narrow * narrow, alpha.x * alpha.x, pow(along, 1.0 + 0.5 * sqrt(excess)));
    let in_plane = ggx_albedo(ggx_table(sqrt(sqrt(in_plane_squared))), w.z);
    return GgxAlbedo(loss, in_plane.edge * (1.0 - loss) / (1.0 - in_plane.loss));
}

// The same by a sum over a Fibonacci lattice of visible facets, which is slower and needs no margin.
fn summed_ggx_albedo(w: vec3f, alpha: vec2f) -> GgxAlbedo {
    var sums = vec2f(0.0);
    for (var index = 0.5; index < 89.0; index += 1.0) {
        let place = fract(vec2f(1.0, 55.0) * (index / 89.0));
        // The points crowd toward the steepest facets, where light is lost.
        let l = sample_ggx_visible(w, alpha, vec2f(1.0 - place.x * place.x, place.y));
        let unmasked = 2.0 * l.z * (w.z + length(vec3f(w.xy * alpha, w.z))) * v_smith_correlated_anisotropic(l, w, alpha);
        sums += vec2f(1.0, f_schlick(vec3f(0.0), 0.5 * length(l + w)).x) * select(0.0, 2.0 * place.x * unmasked, l.z > 0.0);
    }
    return GgxAlbedo(saturate(1.0 - sums.x / 89.0), sums.y / 89.0);
}

// A rough interface with Schlick's Fresnel term.
struct Reflector {
    f0: vec3f,
    f90: f32,
    regained: vec3f,  // the share of a single bounce's loss that leaves after more bounces
}

// Kulla and Conty 2017: each further bounce keeps the mean Fresnel reflectance, which sums as a geometric series.
fn reflector_of(f0: vec3f, strength: f32, table: GgxTable) -> Reflector {
    let mean = f0 + (1.0 - f0) / 21.0;
    let regained = mean * mean * (1.0 - table.mean.loss) / (1.0 - mean * table.mean.loss);
    return Reflector(strength * f0, strength, strength * regained);
}

fn single_bounce_albedo(reflector: Reflector, albedo: GgxAlbedo) -> vec3f {
    return reflector.f0 * (1.0 - albedo.loss) + (reflector.f90 - reflector.f0) * albedo.edge;
}

// The share of light that the interface lets through. Like glTF, it follows the most reflective channel.
fn let_through(reflector: Reflector, albedo: GgxAlbedo) -> f32 {
    return saturate(1.0 - max3(single_bounce_albedo(reflector, albedo) + reflector.regained * albedo.loss));
}
