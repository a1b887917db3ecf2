// Copy a rendered picture into the backdrop texture, and halve it level by level.

@group(0) var<uniform> backdrop_view: Backdrop;
@group(0) var<storage> picture_pixels: array<vec4f>;
@group(0) var larger: texture_2d<f32>;
@group(0) var backdrop_sampler: sampler;
@group(0) var level: texture_storage_2d<rgba16float, write>;

@compute @workgroup_size(8, 8)
fn copy_picture(@builtin(global_invocation_id) thread: vec3u) {
    let size = textureDimensions(level);
    if all(thread.xy < size) {
        let pixel = picture_pixels[thread.y * size.x + thread.x];
        textureStore(level, thread.xy, vec4f(min(pixel.rgb / backdrop_view.scale, vec3f(65504.0)), pixel.a));
    }
}

// Four bilinear reads make a tent over 4×4 texels, so that small levels show no blocks.
@compute @workgroup_size(8, 8)
fn halve(@builtin(global_invocation_id) thread: vec3u) {
    let size = textureDimensions(level);
    if all(thread.xy < size) {
        var sum = vec4f(0.0);
        for (var corner = 0u; corner < 4u; corner++) {
            let place = vec2f(thread.xy) + 0.125 + 0.75 * vec2f(vec2u(corner & 1u, corner >> 1u));
            sum += textureSampleLevel(larger, backdrop_sampler, place / vec2f(size), 0.0);
        }
        textureStore(level, thread.xy, sum / 4.0);
    }
}
