// A visibility sample is (triangle id, depth key). Keys order as depths do: greater is nearer.

// The low bits of an opaque sample's key name its object, so that edges between coplanar objects show.
const OBJECT_BITS = 63u;

fn opaque_key(depth: f32, object: u32) -> u32 {
    return (bitcast<u32>(depth) & ~OBJECT_BITS) | (object & OBJECT_BITS);
}

// A blended surface that is less opaque than this makes no layer.
const FAINTEST = 0.002;  // half a step of 8 bits

// The order of depth peeling (Everitt 2001). Samples at one depth go in the order of their ids.
fn is_behind(sample: vec2u, other: vec2u) -> bool {
    return sample.y < other.y || (sample.y == other.y && sample.x > other.x);
}

// Whether an opaque sample hides a blended one. The slack lets a decal show on the surface that it lies in.
fn is_hidden_by(opaque: u32, key: u32) -> bool {
    return key + 2u * OBJECT_BITS < opaque;
}

// As the compute rasteriser stores it: the key in the high word, and the id inverted, so that the greatest is the
// nearest, and the first of two coplanar surfaces wins as it does in hardware.
fn unpacked_sample(packed: vec2u) -> vec2u {
    return vec2u(select(~packed.x, 0u, packed.x == 0u), packed.y);
}
