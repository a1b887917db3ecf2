"""Kernels whose uniform buffers are joined, as they are for Mesa 22's lavapipe."""

import numpy as np

from burnish.gpu import Commands
from burnish.gpu.merged_uniforms import kernel_with_merged_uniforms
from burnish.wgsl import Snippet, assemble

LENGTHS = {"a": 1, "b": 9, "c": 2, "d": 1, "e": 3000, "f": 3}
SOURCE = "".join(f"@group(1) var<uniform> {name}: array<vec4u, {length}>;\n" for name, length in LENGTHS.items())
SOURCE += """@group(0) var<storage, read_write> sums: array<u32>;
fn doubled(a: u32) -> u32 { let c = 2u * a; return c; }
@compute @workgroup_size(1) fn main() {
    sums[d[0].x] = doubled(a[0].w) + b[8].w + c[1].w + d[0].w + e[2999].w + f[2].w;
}"""


def test_each_dispatch_reads_its_own_uniforms(device):
    kernel = kernel_with_merged_uniforms(device.raw, assemble(Snippet(SOURCE)), "main", device.uniform)
    random, commands, sums, expected, held = np.random.default_rng(0), Commands(device), device.buffer(16), [], []
    for dispatch in range(3):
        values = {name: random.integers(0, 1000, 4 * length, np.uint32) for name, length in LENGTHS.items()}
        values["d"][0] = dispatch
        held.append({name: device.uniform(each) for name, each in values.items()} | {"sums": sums})
        commands.dispatch(kernel, held[-1], (1, 1, 1))
        expected.append(values["a"][-1] + sum(each[-1] for each in values.values()))
    compiled, _ = kernel.prepared(commands, held[-1])
    commands.submit()
    assert device.read(sums, np.uint32, 3).tolist() == expected
    assert sorted(name for group in compiled.names for name in group) == ["e", "merged_uniforms", "sums"]
