"""Python and WGSL agree on where each field is."""

import numpy as np
import pytest

from burnish.gpu import Table
from burnish.wgsl import Snippet, Struct, assemble

FIELDS = {"a": "f32", "b": "vec3f", "c": "u32", "d": "vec2f", "e": "mat3x3f", "f": "i32", "g": "mat4x3f", "h": "vec4u"}
READS = "r.a, r.b.z, f32(r.c), r.d.y, r.e[2].x, f32(r.f), (r.g * vec4f(0, 0, 0, 1)).y, f32(r.h.w)"


@pytest.mark.parametrize("way", ["uniforms[1]", "stored[1]", "load(STRIDE)"])
def test_each_field_is_read_by_name(device, way):
    struct = Struct("Record", **FIELDS)
    values = {"a": 1, "b": (2, 3, 4), "c": 5, "d": (6, 7), "f": -8, "h": (9, 10, 11, 12)}
    e, g = 20 + np.arange(9).reshape(3, 3), 40 + np.arange(12).reshape(3, 4)
    records = struct.pack(2, **values, e=e, g=g)
    records[:1] = struct.pack()
    kernel = Snippet(f"""
const STRIDE = {struct.texels}u;
@group(0) var<uniform> uniforms: array<Record, 2>;
@group(0) var<storage> stored: array<Record>;
@group(0) var table: texture_2d<u32>;
@group(0) var<storage, read_write> seen: array<f32, 8>;
@compute @workgroup_size(1) fn main() {{ let r = {way}; seen = array({READS}); }}""")
    source = assemble("wgsl/table.wgsl", struct.wgsl, struct.loader("load", "table_texel(table, {})"), kernel)
    seen = device.buffer(32)
    given = {
        "uniforms": device.uniform(records),
        "stored": device.buffer(records),
        "table": Table.of(device, records).view,
    }
    device.run(device.kernel(source), 1, given | {"seen": seen})
    assert device.read(seen, np.float32).tolist() == [1, 4, 5, 7, e[0, 2], -8, g[1, 3], 12]


def test_table_writes_may_start_and_end_anywhere(device):
    random, expected = np.random.default_rng(0), np.zeros((15000, 4), np.uint32)
    table = Table(device, len(expected))
    for start, stop in np.sort(random.integers(0, len(expected), (12, 2))).tolist():
        expected[start:stop] = random.integers(0, 1 << 32, (stop - start, 4))
        table.write(expected[start:stop], start)
    copy = Snippet("""
@group(0) var table: texture_2d<u32>;
@group(0) var<storage, read_write> seen: array<vec4u>;
@compute @workgroup_size(GROUP_SIZE) fn main(thread: Thread) {
    let index = thread_index(thread);
    if index < arrayLength(&seen) { seen[index] = table_texel(table, index); }
}""")
    seen = device.buffer(expected.nbytes)
    kernel = device.kernel(assemble("wgsl/table.wgsl", "wgsl/threads.wgsl", copy))
    device.run(kernel, len(expected), {"table": table.view, "seen": seen})
    assert np.array_equal(device.read(seen, np.uint32).reshape(-1, 4), expected)
