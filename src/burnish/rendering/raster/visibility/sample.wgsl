// A visibility sample is (triangle id, depth key). Keys order as depths do: greater is nearer.

// The low bits of an opaque sample's key name its object, so that edges between coplanar objects show.
const OBJECT_BITS = 63u;

fn opaque_key(depth: f32, object: u32) -> u32 {
    return (bitcast<u32>(depth) & ~OBJECT_BITS) | (object & OBJECT_BITS);
}
