"""Fit the trees of rest meshes to new vertex positions, on the device."""

from collections.abc import Sequence

import numpy as np

from burnish.gpu import AssetCache, Commands, Device
from burnish.gpu.table import ROW
from burnish.rendering.bvh import records
from burnish.rendering.bvh.blas import HEAP, topologies_of
from burnish.scene import Mesh
from burnish.wgsl import assemble

_SOURCE = assemble(records.CONSTANTS, records.NODE.wgsl, records.TRIANGLE.wgsl, "rendering/bvh/refit.wgsl")


def most_bytes(mesh: Mesh) -> int:
    """What refitting this mesh can add to the largest of the buffers."""
    return max(2 * len(mesh.indices) * records.NODE.dtype.itemsize, mesh.offsets.nbytes)


def spare_bytes(device: Device) -> int:
    return device.limits["max-storage-buffer-binding-size"] - 16 * ROW


class Refitter:
    """Trees for a list of rest meshes, which may repeat. They are fitted together, one dispatch a level."""

    def __init__(self, device: Device, cache: AssetCache, rests: Sequence[Mesh]) -> None:
        self._device, self._heap = device, cache.heap(HEAP)
        topologies = topologies_of(cache, rests)
        starts = np.cumsum([0, *(len(topology.first) for topology in topologies)])
        self._vertex_starts = np.cumsum([0, *(len(rest.offsets) for rest in rests)])[:-1]
        first, count, depth = (np.concatenate([getattr(t, n) for t in topologies]) for n in ("first", "count", "depth"))

        # Whole rows of the table take one copy, where a run that starts within a row takes three.
        self._texels = -(-int(starts[-1]) * records.TEXELS // ROW) * ROW
        self._span = self._heap.allocate(self._texels + ROW)
        self._first_texel = -(-self._span.first // ROW) * ROW
        address = self._first_texel // records.TEXELS
        self.roots = address + starts[:-1]

        table = records.blank_records(self._texels // records.TEXELS)
        table[: len(first), 0, 3] = np.where(count, count, records.TRIANGLE_KIND)
        table[: len(first), 1, 3] = first + np.where(count, self.roots.repeat(np.diff(starts)), 0)
        corners = [
            rest.indices[topology.first[topology.count == 0]] + start
            for rest, topology, start in zip(rests, topologies, self._vertex_starts.tolist(), strict=True)
        ]
        leaf_jobs = np.column_stack([np.concatenate(corners), np.flatnonzero(count == 0)]).astype(np.uint32)
        nodes = np.flatnonzero(count)
        nodes = nodes[np.argsort(-depth[nodes], kind="stable")]
        level_sizes = np.bincount(depth[nodes])[::-1]

        self._records, self._positions = device.buffer(table), device.buffer(12 * sum(len(r.offsets) for r in rests))
        shared = {
            "positions": self._positions,
            "triangles": self._records,
            "nodes": self._records,
            "boxes": device.buffer(24 * len(first)),
            "leaf_jobs": device.buffer(leaf_jobs),
            "node_jobs": device.buffer(nodes.astype(np.uint32)),
        }
        self._steps = [(device.kernel(_SOURCE, "fit_triangles"), len(leaf_jobs), shared)]
        for size, end in zip(level_sizes.tolist(), level_sizes.cumsum().tolist(), strict=True):
            level = device.uniform(np.array([end - size, size, address], np.uint32))
            self._steps.append((device.kernel(_SOURCE, "fit_nodes"), size, shared | {"level": level}))

    def move(self, positions: Sequence[np.ndarray]) -> np.ndarray:
        """Upload each mesh's vertices. Returns their 6×N boxes, as (−low, high)."""
        points = np.concatenate(positions)
        self._device.write(self._positions, points)
        axes = points.T.copy()  # NumPy reduces along rows many times faster
        low, high = (bound.reduceat(axes, self._vertex_starts, 1) for bound in (np.minimum, np.maximum))
        return np.concatenate([-low, high])

    def record(self, commands: Commands) -> None:
        for step in self._steps:
            commands.run(*step)
        commands.copy_to_table(self._records, self._heap.table, self._texels, self._first_texel)
