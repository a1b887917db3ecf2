// A list of items to shade. An item's second word is its triangle's id. List 0 is the work list (work.wgsl), and
// the later ones hold the branches that go on from mirrors and glass.

// Whether the scene has such branches.
#slot const HAS_BRANCHES

@group(0) var<storage> item_counts: array<u32>;
@group(0) var<storage> items: array<vec2u>;
@group(3) var<uniform> list_number: vec4u;

fn item_count() -> u32 {
    return item_counts[select(0u, list_number.x, HAS_BRANCHES)];
}
