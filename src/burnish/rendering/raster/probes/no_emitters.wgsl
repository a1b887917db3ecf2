// The slots of trace.wgsl where emitters get no rays of their own.

fn toward_emitter(surfel: Surfel, u: vec3f) -> LightRay {
    return LightRay(surfel.face_normal, 0.0, vec3f(0.0));
}

fn share_of_emission(surfel: Surfel, direction: vec3f, hit: RayHit) -> f32 {
    return 1.0;
}
