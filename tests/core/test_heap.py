"""The shared table and the cache that fills it."""

import numpy as np

from burnish.gpu import Heap
from burnish.gpu.cache import AssetCache
from burnish.wgsl import Snippet, assemble

COPY = """
@group(0) var table: texture_2d<u32>;
@group(0) var<storage, read_write> copy: array<vec4u>;
@compute @workgroup_size(GROUP_SIZE) fn main(thread: Thread) {
    let i = min(thread_index(thread), arrayLength(&copy) - 1u);
    copy[i] = table_texel(table, i);
}
"""


def contents(device, table):
    copy = device.buffer(16 * table.texels)
    kernel = device.kernel(assemble("wgsl/table.wgsl", "wgsl/threads.wgsl", Snippet(COPY)))
    device.run(kernel, table.texels, {"table": table.view, "copy": copy})
    return device.read(copy, np.uint32).reshape(-1, 4)


def test_spans_keep_their_records_while_others_come_and_go(device):
    random, heap, held = np.random.default_rng(0), Heap(device), []
    for step in range(200):
        records = random.integers(0, 2**32, (random.integers(1, 6000), 4), np.uint32)
        if step % 2:
            span = heap.store(records)
        else:
            span, commands = heap.allocate(len(records)), device.commands()
            commands.copy_to_table(device.buffer(records), heap.table, len(records), span.first)
            commands.submit()
        held.append((span, records))
        if len(held) > 10:
            del held[random.integers(len(held))]
    table = contents(device, heap.table)
    assert all(np.array_equal(table[span.first : span.first + span.texels], records) for span, records in held)
    assert heap.table.texels < 150_000  # 600,000 were allocated in all


class Asset:
    nbytes = 10


def test_the_cache_keeps_the_recent_and_the_used_and_forgets_the_ownerless(device):
    cache, owners = AssetCache(device, budget=20), [np.zeros(1) for _ in range(4)]
    in_use = cache.get(owners[0], "kind", Asset)
    for owner in owners[1:]:
        cache.get(owner, "kind", Asset)
    assert [cache.holds(owner, "kind") for owner in owners] == [True, False, True, True]
    assert cache.get(owners[0], "kind", Asset) is in_use
    del owners, owner
    cache.sweep()
    assert cache.nbytes == 0
