// What glass shows: the picture without its transmitting surfaces (see backdrop.py).

@group(1) var<uniform> backdrop_view: Backdrop;
@group(1) var backdrop_picture: texture_2d<f32>;
@group(1) var backdrop_sampler: sampler;

fn backdrop(position: vec3f, direction: vec3f, roughness: f32) -> vec3f {
    let projected = backdrop_view.uv_from_world * vec4f(position, 1.0);
    let uv = projected.xy / max(projected.z, 1e-20);
    // The blur is a share of the picture, as if what lies behind were about as far away as the picture is wide.
    let blur = roughness * roughness * f32(textureDimensions(backdrop_picture).y);
    let seen = textureSampleLevel(backdrop_picture, backdrop_sampler, uv, log2(max(blur, 1.0)));
    var beyond = environment_reflection(direction, roughness);
    for (var index = 0u; index < SOURCE_COUNT; index++) {
        let source = environment_source(index);
        let lobe = environment_lobe(direction, source.direction, length(vec2f(roughness * roughness, 0.4 * source.radius + 1e-3)));
        beyond += source.irradiance * (source_weight(index, roughness) * lobe);
    }
    return seen.rgb * backdrop_view.scale + (1.0 - seen.a) * beyond;
}
