// Low-discrepancy numbers: an Owen-scrambled (1, 3)-sequence, shuffled anew for each decision of a path (Burley 2020).
//
// Its dimensions are Niederreiter's for the polynomials x, x + 1 and x² + x + 1 over GF(2). The first two are Sobol's,
// and the third is as even as his. Each is the index, read as a polynomial, written in powers of its own polynomial,
// which takes a few shifts and no table.

// Chris Wellons's lowbias32.
fn hashed(word: u32) -> u32 {
    var x = (word ^ (word >> 16u)) * 0x7feb352du;
    x = (x ^ (x >> 15u)) * 0x846ca68bu;
    return x ^ (x >> 16u);
}

fn mixed(seed: u32, word: u32) -> u32 {
    return hashed(seed + 0x9e3779b9u * (word + 1u));
}

// Flips each bit by a hash of the bits below it (Laine and Karras 2011, with Nathan Vegdahl's constants).
fn owen_scrambled(digits: u32, seed: u32) -> u32 {
    var x = digits ^ (digits * 0x3d20adeau);
    x = (x + seed) * ((seed >> 16u) | 1u);
    x ^= x * 0x05526c56u;
    return x ^ (x * 0x53a22864u);
}

fn in_powers_of_x_plus_1(index: u32) -> u32 {
    var x = index ^ ((index & 0xff00u) >> 8u);
    x ^= (x & 0xf0f0u) >> 4u;
    x ^= (x & 0xccccu) >> 2u;
    return x ^ ((x & 0xaaaau) >> 1u);
}

// Divides each run of four blocks of `width` bits by x^(2 width) + x^width + 1. `top` marks the highest blocks.
fn divided(x: u32, top: u32, width: u32) -> u32 {
    let once = x ^ ((x & top) >> width) ^ ((x & top) >> 2u * width);
    let second = once & (top >> width);
    return once ^ (second >> width) ^ (second >> 2u * width);
}

fn in_powers_of_x2_plus_x_plus_1(index: u32) -> u32 {
    return divided(divided(divided(index, 0xf000u, 4u), 0xc0c0u, 2u), 0x8888u, 1u);
}

// Point `index` of the sequence that `seed` chooses, in [0, 1)³. A new sequence starts after every 2¹⁶ points.
fn sequence_point(seed: u32, index: u32) -> vec3f {
    let shuffle = mixed(seed, index >> 16u);
    let shuffled = reverseBits(owen_scrambled(reverseBits(index), shuffle)) & 0xffffu;
    let digits = vec3u(
        owen_scrambled(shuffled, mixed(shuffle, 0u)),
        owen_scrambled(in_powers_of_x_plus_1(shuffled), mixed(shuffle, 1u)),
        owen_scrambled(in_powers_of_x2_plus_x_plus_1(shuffled), mixed(shuffle, 2u)),
    );
    return vec3f(reverseBits(digits) >> vec3u(8u)) * 0x1p-24;
}
