"""Fit the trees of rest meshes to new vertex positions, on the device."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby, pairwise

import numpy as np

from burnish.gpu import AssetCache, Commands, Device, groups_for
from burnish.gpu.table import ROW
from burnish.rendering.bvh import records
from burnish.rendering.bvh.blas import HEAP, topologies_of
from burnish.scene import Mesh
from burnish.wgsl import Struct, assemble, constants

_OUTWARD = np.repeat([[-1], [1]], 3, axis=0)
_NODE_GROUP_SIZE = 256
_SMALL_LEVEL = 8 * _NODE_GROUP_SIZE  # nodes; a dispatch of its own would take longer than fitting them does
# `address` is that of the first record, in the table that links point into. Each level's jobs run from x to y.
_LEVELS = Struct("RefitLevels", address="u32", count="u32", jobs=("vec4u", records.BLAS_DEPTH))
_SOURCE = assemble(
    records.CONSTANTS,
    constants(NODE_GROUP_SIZE=_NODE_GROUP_SIZE),
    *(struct.wgsl for struct in (records.NODE, records.TRIANGLE, _LEVELS)),
    "rendering/bvh/refit.wgsl",
)


def most_bytes(mesh: Mesh) -> int:
    """What refitting this mesh can add to the largest of the buffers."""
    return max(2 * len(mesh.indices) * records.NODE.dtype.itemsize, mesh.offsets.nbytes)


def spare_bytes(device: Device) -> int:
    return device.limits["max-storage-buffer-binding-size"] - 16 * ROW


class Refitter:
    """Trees for a list of rest meshes, which may repeat. They are fitted together, from the deepest level up."""

    def __init__(self, device: Device, cache: AssetCache, rests: Sequence[Mesh]) -> None:
        self._device, self._heap = device, cache.heap(HEAP)
        topologies = topologies_of(cache, rests)
        starts = np.cumsum([0, *(len(topology.first) for topology in topologies)])
        vertex_starts = np.cumsum([0, *(len(rest.offsets) for rest in rests)])[:-1]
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
            for rest, topology, start in zip(rests, topologies, vertex_starts.tolist(), strict=True)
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
        self._steps = [(device.kernel(_SOURCE, "fit_triangles"), shared, (*groups_for(len(leaf_jobs)), 1))]
        for jobs, groups in _dispatches(level_sizes.tolist()):
            levels = device.uniform(_LEVELS.pack(address=address, count=len(jobs), jobs=jobs))
            self._steps.append((device.kernel(_SOURCE, "fit_nodes"), shared | {"levels": levels}, (groups, 1, 1)))

    def move(self, meshes: Sequence[Mesh]) -> np.ndarray:
        """Upload each mesh's vertices. Returns their 6×N boxes, as (−low, high)."""
        offsets = [mesh.offsets for mesh in meshes]
        self._device.write(self._positions, np.concatenate(offsets) if len(offsets) > 1 else offsets[0])
        return np.array([mesh.extent for mesh in meshes]).reshape(-1, 6).T * _OUTWARD

    def record(self, commands: Commands) -> None:
        for step in self._steps:
            commands.dispatch(*step)
        commands.copy_to_table(self._records, self._heap.table, self._texels, self._first_texel)


def _dispatches(level_sizes: list[int]) -> Iterator[tuple[list[tuple[int, int, int, int]], int]]:
    """The jobs of each dispatch's levels, and its workgroups."""
    levels = [(start, end, 0, 0) for start, end in pairwise(accumulate(level_sizes, initial=0))]
    for is_small, run in groupby(levels, lambda jobs: jobs[1] - jobs[0] <= _SMALL_LEVEL):
        if is_small:
            yield list(run), 1
        else:
            yield from (([jobs], min((jobs[1] - jobs[0]) // _NODE_GROUP_SIZE, 65535)) for jobs in run)
