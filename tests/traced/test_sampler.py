import numpy as np
import pytest

from burnish.wgsl import Snippet, assemble

KERNEL = """
@group(0) var<storage, read_write> points: array<vec4f>;
@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let index = thread_index(thread);
    points[index] = vec4f(sequence_point(index >> 10u, index & 1023u), 0.0);
}
"""


@pytest.fixture(scope="module")
def points(device):
    """64 sequences of 1024 points."""
    kernel = device.kernel(assemble("wgsl/threads.wgsl", "rendering/traced/sampler.wgsl", Snippet(KERNEL)))
    buffer = device.buffer(16 << 16)
    device.run(kernel, 1 << 16, {"points": buffer})
    return device.read(buffer, np.float32).reshape(64, 1024, 4)[..., :3]


def cell_counts(points, bits):
    cells = (points * 2.0 ** np.array(bits)).astype(int)
    return np.bincount(np.ravel_multi_index(cells.T, 2 ** np.array(bits)), minlength=2 ** sum(bits))


@pytest.mark.parametrize("bits", [2, 5, 8, 10])
def test_each_power_of_two_of_points_fills_every_box_evenly(points, bits):
    for first in points[:4, : 1 << bits]:
        for x in range(bits + 1):
            for z in range(0, bits - x + 1, 2):
                assert (cell_counts(first, (x, bits - x - z, z)) == 1).all()


def test_sequences_are_unrelated(points):
    correlations = np.corrcoef(points.transpose(0, 2, 1).reshape(-1, 1024)) - np.eye(192)
    assert np.abs(correlations).mean() < 0.04  # 0.025 for random numbers
    assert np.abs(points[:, 0].mean(0) - 0.5).max() < 0.15
