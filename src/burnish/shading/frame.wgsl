// The local frame in which a layer is shaded.

#include "wgsl/math.wgsl"
#include "shading/disc.wgsl"
#include "shading/surface.wgsl"

// Interpolated and mapped normals can face away from the viewer, where no BRDF is defined.
const LEAST_N_DOT_V = 0.01;

// `mapped` is in tangent space. Without a map the interpolated normal passes through exactly.
fn mapped_normal(surface: Surface, mapped: vec3f, has_map: bool) -> vec3f {
    if !has_map {
        return surface.normal;
    }
    return normalize_or(mat3x3f(surface.tangent, surface.bitangent, surface.normal) * mapped, surface.normal);
}

// `normal`, turned back as far as it takes for its mirror ray to leave the surface (Keller et al. 2017).
fn reflecting_normal(surface: Surface, normal: vec3f) -> vec3f {
    let ray = reflect(-surface.view, normal);
    let sunk = max(min(0.9 * dot(surface.normal, surface.view), LEAST_N_DOT_V) - dot(surface.normal, ray), 0.0);
    return select(normal, normalize_or(surface.view + normalize_or(ray + sunk * surface.normal, ray), normal), sunk > 0.0);
}

// The matrix world_from_local round `normal`, which is first tilted as far as it takes to face the viewer.
fn shading_frame(surface: Surface, normal: vec3f) -> mat3x3f {
    let n = normalize_or(normal + max(LEAST_N_DOT_V - dot(normal, surface.view), 0.0) * surface.view, surface.view);
    let any_frame = basis_around(n);
    if !FOLLOWS_TANGENT {
        return any_frame;
    }
    let tangent = normalize_or(surface.tangent - dot(surface.tangent, n) * n, any_frame[0]);
    let bitangent = cross(n, tangent);
    return mat3x3f(tangent, select(-bitangent, bitangent, dot(bitangent, surface.bitangent) >= 0.0), n);
}

// A normal map must not pick up light from behind the surface that it lies on.
fn in_front(surface: Surface, toward: vec3f) -> f32 {
    return select(1.0, saturate(1.0 + 16.0 * dot(surface.normal, toward)), HAS_NORMAL_MAP);
}

// The cosine of a disc light on a matte body. Bumps shade each other from a low one, as microfacets of their slope
// would (Conty Estevez et al. 2019).
fn body_cosine(surface: Surface, normal: vec3f, toward: vec3f, radius: f32) -> f32 {
    let cosines = max(vec2f(dot(surface.normal, normal), dot(surface.normal, toward) + 0.5 * radius), vec2f(1e-3));
    let tangents_squared = max(1.0 / (cosines * cosines) - 1.0, vec2f(0.0));
    let past_bumps = 2.0 / (1.0 + sqrt(1.0 + saturate(0.125 * tangents_squared.x) * tangents_squared.y));
    return disc_cosine(dot(normal, toward), radius) * select(1.0, past_bumps, HAS_NORMAL_MAP);
}

// The share of the ambient light that reaches a bump, part of whose sky is the surface itself.
fn reaching_bump(surface: Surface, normal: vec3f, albedo: vec3f, occlusion: f32) -> vec3f {
    let hidden = select(0.0, 0.5 - 0.5 * dot(surface.normal, normal), HAS_NORMAL_MAP);
    return min(1.0 - hidden * saturate(1.0 - albedo), vec3f(occlusion));
}

// `l`, lifted to where a BRDF may be evaluated. Its weight is then the caller's own cosine, which is 0 below.
fn above_horizon(l: vec3f) -> vec3f {
    return vec3f(l.xy, max(l.z, 1e-6));
}
