// What sampling a light gives, for every kind of light.

const FAR = 1e30;

struct LightSample {
    direction: vec3f,      // unit, toward the light
    distance: f32,         // how far a shadow ray must reach; 0 if nothing can block this light
    radiance: vec3f,       // for a light with no size, the irradiance
    pdf: f32,              // per steradian; for a light with no size, the chance of picking it. 0 if there is no sample
    is_delta: bool,        // no scattered ray can find this light
}

// Veach's power heuristic: the weight of a sample that was drawn with density `own`.
fn mis_weight(own: f32, other: f32) -> f32 {
    let ratio = min(other / max(own, 1e-30), 1e18);
    return 1.0 / (1.0 + ratio * ratio);
}
