// Integrates along one spoke: the half vectors of one azimuth, from the normal outward (see quadrature.py).
//
// `question.given` is the azimuth's cosine and sine, and the spoke's reach in τ = tan(θh/2). In τ the half vector
// needs no trigonometry, whose absolute error would swamp a narrow lobe. The measure is
//   dωh = sin θh dθh dφ = 4τ/(1 + τ²)² dτ dφ,  and  dωl = 4 (v·h) dωh.

// Each node is (x, y, weight x, weight y), and lies at the fraction x + y × knee of the reach.
@group(0) var node_table: texture_2d<u32>;

fn integrand(p: Parameters, h: vec3f, v: vec3f) -> Lobes {
    if OF_DISTRIBUTION {
        return Lobes(vec3f(), vec3f(term_d(p, h) * h.z));
    }
    let reflected = reflect(-v, h);
    let l = vec3f(reflected.xy, max(reflected.z, COSINE_FLOOR));
    let jacobian = 4.0 * dot(v, h);
    if OF_DENSITY {
        return Lobes(vec3f(), vec3f(pdf(p, l, v) * jacobian));
    }
    let lobes = brdf(p, l, v);
    return Lobes(lobes.diffuse * (l.z * jacobian), lobes.specular * (l.z * jacobian));
}

fn answer_to(question: Question, p: Parameters) -> Answer {
    let reach = question.given.z;
    var sum: Answer;
    for (var index = question.first_node; index < question.end_node; index++) {
        let node = bitcast<vec4f>(table_texel(node_table, index));
        let tau = reach * (node.x + node.y * question.knee);
        let inverse = 1.0 / (1.0 + tau * tau);
        let h = vec3f(2.0 * tau * question.given.xy, max(1.0 - tau * tau, COSINE_FLOOR)) * inverse;
        let weight = reach * (node.z + node.w * question.knee) * 4.0 * tau * inverse * inverse;
        let lobes = integrand(p, h, question.view);
        sum.first += vec4f(lobes.diffuse * weight, 0.0);
        sum.second += vec4f(lobes.specular * weight, 0.0);
    }
    return sum;
}
