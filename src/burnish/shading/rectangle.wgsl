// Light from a rectangle. Its corners are offsets from the surface, in the local frame.

#include "brdf/terms.wgsl"

// Under this form factor the four edges' terms cancel to less than float32 resolves, and the light counts as a point.
const POINT_LIKE = 3e-5;

// Lambert's formula: an edge's part of the vector irradiance of a polygon whose radiance is 1/π.
fn edge_flux(a: vec3f, b: vec3f) -> vec3f {
    let unit_a = normalize_or(a, vec3f(0.0));
    let unit_b = normalize_or(b, vec3f(0.0));
    let normal = cross(unit_a, unit_b);
    let sine = length(normal);
    return select(vec3f(0.0), normal * (atan2(sine, dot(unit_a, unit_b)) / (2.0 * PI * sine)), sine > 1e-12);
}

// The vector irradiance of a small rectangle, from its centre alone.
fn point_flux(corners: mat4x3f) -> vec3f {
    let centre = 0.5 * (corners[0] + corners[2]);
    let per_distance = 1.0 / max(length(centre), 1e-30);
    let area = cross((corners[1] - corners[0]) * per_distance, (corners[3] - corners[0]) * per_distance);
    return centre * (per_distance * abs(dot(area, centre * per_distance)) / PI);
}

// The vector irradiance of the part above the horizon. Its z is the form factor.
fn flux_of(corners: mat4x3f) -> vec3f {
    var flux = vec3f(0.0);
    var sinks = vec3f(0.0);  // where the outline passes under the horizon, and where it comes up again
    var rises = vec3f(0.0);
    var rest = corners;
    for (var edge = 0u; edge < 4u; edge++) {
        let a = rest[0];
        let b = rest[1];
        let crossing = mix(a, b, saturate(a.z / select(a.z - b.z, 1.0, a.z == b.z)));
        flux += select(vec3f(0.0), edge_flux(select(crossing, a, a.z > 0.0), select(crossing, b, b.z > 0.0)), max(a.z, b.z) > 0.0);
        sinks = select(sinks, crossing, a.z > 0.0 && b.z <= 0.0);
        rises = select(rises, crossing, a.z <= 0.0 && b.z > 0.0);
        rest = mat4x3f(rest[1], rest[2], rest[3], rest[0]);
    }
    let as_point = point_flux(corners);
    flux = select(flux + edge_flux(sinks, rises), as_point, length(as_point) < POINT_LIKE);
    return select(vec3f(0.0), flux, flux.z > 0.0);
}

struct Highlight {
    l: vec3f,           // the direction in which most of it lies
    distribution: f32,  // GGX's D, integrated over the light's solid angle
}

// The microfacet that mirrors `offset` to `v`, on a surface that is stretched to a GGX width of 1.
fn stretched_facet(offset: vec3f, v: vec3f, alpha: vec2f) -> vec3f {
    let h = normalize_or(vec3f(offset.xy, max(offset.z, 0.0)), v) + v;
    return vec3f(h.xy / alpha, h.z);
}

// At a width of 1, GGX's normals have the cosine's density. So the share of them that mirror the light is the form
// factor of its outline among them (as in disc.wgsl). That outline is curved, and is followed in twelve steps.
fn highlight_of(corners: mat4x3f, v: vec3f, alpha: vec2f) -> Highlight {
    var flux = vec3f(0.0);
    var rest = corners;
    var last = stretched_facet(corners[0], v, alpha);
    for (var edge = 0u; edge < 4u; edge++) {
        for (var step = 1.0; step <= 3.0; step += 1.0) {
            let next = stretched_facet(mix(rest[0], rest[1], step / 3.0), v, alpha);
            flux += edge_flux(last, next);
            last = next;
        }
        rest = mat4x3f(rest[1], rest[2], rest[3], rest[0]);
    }
    let h = normalize_or(vec3f(flux.xy * alpha, flux.z), vec3f(0.0, 0.0, 1.0));
    let l = reflect(-v, h);
    if flux.z > POINT_LIKE && l.z > 0.0 {
        return Highlight(l, 4.0 * dot(v, h) * flux.z / max(h.z, COSINE_FLOOR));
    }
    let whole = flux_of(corners);
    let centre = normalize_or(whole, vec3f(0.0, 0.0, 1.0));
    return Highlight(centre, d_ggx_anisotropic(half_vector(centre, v), alpha) * (PI * length(whole)));
}
