//! A measured isotropic BRDF in MERL's format, interpolated between its cells.

// Cells along √θh, θd and φd, the half and difference angles of Rusinkiewicz 1998.
const CELLS = vec3i(90, 90, 180);

// After the cells: the level under which light counts as diffuse, and the highlight's GGX α.
fn lobes() -> vec4f {
    return measured_texel(u32(CELLS.x * CELLS.y * CELLS.z));
}

// Where a pair of directions falls, counted in cells.
fn place_of(l: vec3f, v: vec3f) -> vec3f {
    let h = half_vector(l, v);
    let binormal = normalize_or(vec3f(-h.y, h.x, 0.0), vec3f(0.0, 1.0, 0.0));
    // Swapping l and v adds π to φd, and the table holds one half. Folding first keeps that exact.
    let difference = 0.5 * (l - v) * select(-1.0, 1.0, dot(l - v, binormal) >= 0.0);
    let across = vec2f(dot(difference, cross(binormal, h)), dot(difference, binormal));
    let theta_h = atan2(length(h.xy), h.z);
    let theta_d = atan2(length(difference), 0.5 * length(l + v));
    let phi_d = select(0.0, atan2(abs(across.y), across.x), dot(across, across) > 0.0);
    return vec3f(sqrt(max(theta_h, 0.0) / (0.5 * PI)), theta_d / (0.5 * PI), phi_d / PI) * vec3f(CELLS);
}

fn along_phi(cell: vec3i, weight: f32) -> vec4f {
    let thetas = clamp(cell.xy, vec2i(0), CELLS.xy - 1);
    let row = u32((thetas.x * CELLS.y + thetas.y) * CELLS.z);
    let phis = vec2u(vec2i(cell.z, cell.z + 1) + CELLS.z) % u32(CELLS.z);
    return mix(measured_texel(row + phis.x), measured_texel(row + phis.y), weight);
}

fn along_theta_d(cell: vec3i, weights: vec3f) -> vec4f {
    return mix(along_phi(cell, weights.z), along_phi(cell + vec3i(0, 1, 0), weights.z), weights.y);
}

fn brdf(p: Parameters, l: vec3f, v: vec3f) -> Lobes {
    let place = place_of(l, v) - 0.5;
    let cell = vec3i(floor(place));
    let weights = fract(place);
    let sum = mix(along_theta_d(cell, weights), along_theta_d(cell + vec3i(1, 0, 0), weights), weights.x);
    // Unmeasured cells weigh nothing, so the edge of the data does not darken.
    let value = max(sum.rgb, vec3f(0.0)) / max(sum.a, 1e-6);
    let diffuse = min(value, lobes().rgb);
    return Lobes(diffuse, value - diffuse);
}

fn sample(p: Parameters, v: vec3f, u: vec3f) -> vec3f {
    return select(sample_cosine(u.xy), sample_ggx_visible(v, vec2f(lobes().a), u.xy), u.z < 0.5);
}

fn pdf(p: Parameters, l: vec3f, v: vec3f) -> f32 {
    return 0.5 * (pdf_cosine(l) + pdf_ggx_visible(l, v, vec2f(lobes().a)));
}
