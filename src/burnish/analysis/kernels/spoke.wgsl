// Integrates along one spoke: the half vectors of one azimuth, from the normal outward (see quadrature.py).
//
// `question.given` is the azimuth's cosine and sine, and the spoke's reach in τ = tan(θh/2). In τ the half vector
// needs no trigonometry, whose absolute error would swamp a narrow lobe. The measure is
//   dωh = sin θh dθh dφ = 4τ/(1 + τ²)² dτ dφ,  and  dωl = 4 (v·h) dωh.
//
// brdf_spoke.wgsl or sphere/spoke.wgsl defines `Integrand`, `integrand_of`, `at_normal` and `at_light`.

// Each node is (x, y, weight x, weight y), and lies at the fraction x + y × knee of the reach.
@group(0) var node_table: texture_2d<u32>;

fn per_half_vector(integrand: Integrand, h: vec3f, v: vec3f) -> Lobes {
    if OF_DISTRIBUTION {
        return Lobes(vec3f(), vec3f(at_normal(integrand, h) * h.z));
    }
    let l = off_horizon(reflect(-v, h));
    let jacobian = 4.0 * dot(v, h);
    let value = at_light(integrand, l);
    if OF_DENSITY {
        return Lobes(vec3f(), vec3f(value.pdf * jacobian));
    }
    return Lobes(value.lobes.diffuse * (l.z * jacobian), value.lobes.specular * (l.z * jacobian));
}

fn answer_to(question: Question, p: Parameters) -> Answer {
    let reach = question.given.z;
    let integrand = integrand_of(question, p);
    var sum: Answer;
    for (var index = question.first_node; index < question.end_node; index++) {
        let node = bitcast<vec4f>(table_texel(node_table, index));
        let tau = reach * (node.x + node.y * question.knee);
        let inverse = 1.0 / (1.0 + tau * tau);
        let h = vec3f(2.0 * tau * question.given.xy, max(1.0 - tau * tau, COSINE_FLOOR)) * inverse;
        let weight = reach * (node.z + node.w * question.knee) * 4.0 * tau * inverse * inverse;
        let lobes = per_half_vector(integrand, h, question.view);
        sum.first += vec4f(lobes.diffuse * weight, 0.0);
        sum.second += vec4f(lobes.specular * weight, 0.0);
    }
    return sum;
}
