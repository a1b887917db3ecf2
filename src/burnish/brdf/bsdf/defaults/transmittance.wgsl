// A model without `transmittance` has its specular lobe summed over the far side, at the same points for every pixel.

const TRANSMITTANCE_DRAWS = select(0u, 64u, HAS_BSDF);

fn transmittance(p: Parameters, v: vec3f, boundary: Boundary) -> vec3f {
    var sum = delta_lobes(p, v, boundary).transmitted;
    for (var index = 0u; index < TRANSMITTANCE_DRAWS; index++) {
        let pair = hammersley(index, TRANSMITTANCE_DRAWS);
        let count = max(f32(TRANSMITTANCE_DRAWS), 1.0);
        let l = sample_sphere(p, v, boundary, vec3f(pair.y + 0.5 / count, fract(f32(index) * 0.618034), pair.x));
        let density = count * pdf_sphere(p, l, v, boundary);
        sum += select(vec3f(0.0), bsdf(p, l, v, boundary).specular * (-l.z / density), l.z < 0.0 && density > 0.0);
    }
    return sum;
}
