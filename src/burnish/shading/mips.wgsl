// Draw a mip level from the one above it, as `_halved` in mips.py does: each texel is the mean of the area that it
// covers. An sRGB texture is decoded when read and encoded when drawn, so the mean is in linear light.

@group(0) var finer: texture_2d<f32>;

@vertex
fn cover_level(@builtin(vertex_index) corner: u32) -> @builtin(position) vec4f {
    return vec4f(f32(corner & 1u) * 4.0 - 1.0, f32(corner & 2u) * 2.0 - 1.0, 0.0, 1.0);
}

// The shares of the finer texels 2i, 2i + 1 and 2i + 2 in texel i, along a side of `size` finer texels.
fn shares(i: u32, size: u32) -> vec3f {
    let half = size / 2u;
    if half == 0u || size % 2u == 0u {
        return vec3f(0.5, 0.5, 0.0);
    }
    return vec3f(vec3u(half - i, half, i + 1u)) / f32(size);
}

fn row_mean(first: vec2u, last: vec2u, across: vec3f) -> vec4f {
    return across.x * textureLoad(finer, min(first, last), 0)
        + across.y * textureLoad(finer, min(first + vec2u(1u, 0u), last), 0)
        + across.z * textureLoad(finer, min(first + vec2u(2u, 0u), last), 0);
}

@fragment
fn halve(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let texel = vec2u(position.xy);
    let size = textureDimensions(finer);
    let across = shares(texel.x, size.x);
    let down = shares(texel.y, size.y);
    var mean = down.x * row_mean(2u * texel, size - 1u, across)
        + down.y * row_mean(2u * texel + vec2u(0u, 1u), size - 1u, across);
    if down.z > 0.0 {
        mean += down.z * row_mean(2u * texel + vec2u(0u, 2u), size - 1u, across);
    }
    return mean;
}
