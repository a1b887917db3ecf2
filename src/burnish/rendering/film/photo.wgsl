// The slots of develop.wgsl for a photo as the background. It is stretched to the picture.

@group(0) var photo: texture_2d<f32>;
@group(0) var photo_sampler: sampler;

fn sky_behind(direction: vec3f) -> vec4f {
    return vec4f(0.0);
}

// Decoding by the inverse of the picture's own encoding gives back the very bytes where nothing covers them.
fn color_behind(pixel: vec2f, size: vec2f) -> vec4f {
    let shrink = vec2f(textureDimensions(photo)) / size;
    let filtered = textureSampleLevel(photo, photo_sampler, pixel / size, log2(max(max(shrink.x, shrink.y), 1.0)));
    let texel = select(filtered, textureLoad(photo, vec2u(pixel * shrink), 0), all(vec2f(textureDimensions(photo)) == size));
    return vec4f(select(texel.rgb, decoded(texel.rgb), film.photo_is_encoded != 0u), 1.0);
}
