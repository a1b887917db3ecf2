// The local frame in which a layer is shaded.

#include "wgsl/math.wgsl"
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

// `l`, lifted to where a BRDF may be evaluated. Its weight is then the caller's own cosine, which is 0 below.
fn above_horizon(l: vec3f) -> vec3f {
    return vec3f(l.xy, max(l.z, 1e-6));
}
