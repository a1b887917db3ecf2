"""Keep the two levels in step with a scene's instances."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from burnish.gpu import AssetCache, Commands, Device
from burnish.rendering.bvh import records, refit
from burnish.rendering.bvh.blas import HEAP, Blas, blases_of
from burnish.rendering.bvh.placement import inverses_of
from burnish.rendering.bvh.tlas import Tlas
from burnish.scene import Mesh
from burnish.wgsl import Parts, constants

# A bit of an instance's mask. Its back faces then lose to any face that coincides with them, as a glass's must to
# the wine in it and to the table under it.
BACKS_LOSE_TIES = 1 << 31


class Bvh:
    """Shaders are assembled from `parts` and a `stops_ray` (see traversal.wgsl), and bound to `resources`."""

    parts: Parts = (
        records.CONSTANTS,
        constants(BACKS_LOSE_TIES=BACKS_LOSE_TIES),
        *(struct.wgsl for struct in (records.NODE, records.TRIANGLE, records.INSTANCE)),
        "rendering/bvh/traversal.wgsl",
    )

    def __init__(self, device: Device, cache: AssetCache) -> None:
        self._device, self._cache, self._heap = device, cache, cache.heap(HEAP)
        self._tlas = Tlas(self._heap, device.adapter.is_cpu)
        self._root, self._root_written = device.uniform(16), 0
        self._meshes: list[Mesh] = []
        self._roots, self._boxes = np.empty(0, np.int64), np.empty((6, 0))  # of each mesh; a root of −1 is none
        self._built: list[Mesh] = []
        self._blases: list[Blas] = []
        self._rests: list[Mesh] = []
        self._lone: tuple[bytes, bytes, Mesh] | None = None
        self._refitter: refit.Refitter | None = None

    @property
    def resources(self) -> dict[str, Any]:
        return {"bvh_records": self._heap.table.view, "bvh_root": self._root}

    def update(
        self, commands: Commands, meshes: Sequence[Mesh], mesh_of: np.ndarray, transforms: np.ndarray, masks: np.ndarray
    ) -> None:
        """Place instances of `meshes`, by N×4×4 float64 transforms of their `offsets`. Lines and points are left out.

        Submit `commands` before any BVH of the same cache is updated again.
        """
        # A lone instance is the root, and no record holds its box. So deforming it leaves the top level as it is.
        lone = (transforms.tobytes(), masks.tobytes(), meshes[0].rest) if len(meshes) == len(mesh_of) == 1 else None
        if lone and lone == self._lone and self._refitter and meshes[0] is not lone[2]:
            self._refitter.move(meshes)
            self._refitter.record(commands)
            self._meshes = []
            return
        rows = transforms[:, :3].transpose(1, 2, 0).copy()
        linear, translations, meshes = rows[:, :3], rows[:, 3], list(meshes)
        inverses = inverses_of(linear)
        if np.count_nonzero(inverses.is_skewed):
            # These have no inverse worth the name, so their vertices are moved instead, as a deformed mesh's are.
            mesh_of = mesh_of.copy()
            moved: dict[tuple[int, bytes], int] = {}
            for index in np.flatnonzero(inverses.is_skewed):
                mirror = np.diag([1, 1, -1 if inverses.is_mirrored[index] else 1])
                matrix, mesh = mirror @ linear[..., index], meshes[mesh_of[index]]
                if (key := (id(mesh), matrix.tobytes())) not in moved:
                    moved[key] = len(meshes)
                    meshes.append(mesh.deformed((mesh.offsets @ matrix.T).astype(np.float32)))
                mesh_of[index] = moved[key]
                translations[:, index] += mirror @ meshes[moved[key]].origin
                linear[..., index] = inverses.rows[..., index] = mirror

        deformed = self._take_meshes(meshes) if meshes != self._meshes else []
        tags = np.empty((len(mesh_of), 4), np.int64)
        tags[:, 0], tags[:, 1], tags[:, 2] = self._roots[mesh_of], np.arange(len(mesh_of)), masks
        tags[:, 3] = records.INSTANCE_KIND
        is_absent = (tags[:, 0] < 0) | inverses.is_collapsed
        placed = [linear, translations, inverses.rows, self._boxes.take(mesh_of, 1)]
        if np.count_nonzero(is_absent):
            placed, tags = [each[..., ~is_absent] for each in placed], tags[~is_absent]
        self._tlas.place(tags, *placed)
        if self._tlas.root != self._root_written:
            self._device.write(self._root, np.array([self._tlas.root], np.uint32))
            self._root_written = self._tlas.root
        if deformed and self._refitter:  # last, because the allocations above may replace the table
            self._refitter.record(commands)
        self._meshes, self._lone = meshes, lone if len(meshes) == 1 else None

    def _take_meshes(self, meshes: list[Mesh]) -> list[int]:
        """Find each mesh's root and box. Returns those that are refitted."""
        self._meshes = []
        built, deformed, room = [], [], refit.spare_bytes(self._device)
        for index, mesh in enumerate(meshes):
            if mesh.mode != "triangles" or not len(mesh.indices):
                continue
            if mesh.rest is not mesh and (needed := refit.most_bytes(mesh)) <= room:
                deformed.append(index)
                room -= needed
            else:
                built.append(index)
        self._roots, self._boxes = np.full(len(meshes), -1), np.zeros((6, len(meshes)))

        if (wanted := [meshes[index] for index in built]) != self._built:
            self._blases, self._built = blases_of(self._cache, wanted), wanted
            self._built_roots = np.array([blas.span.first // records.TEXELS for blas in self._blases])
            self._built_boxes = np.array([blas.box for blas in self._blases]).T
        if built:
            self._roots[built], self._boxes[:, built] = self._built_roots, self._built_boxes

        if (rests := [meshes[index].rest for index in deformed]) != self._rests:
            self._refitter, self._rests = refit.Refitter(self._device, self._cache, rests) if rests else None, rests
        if self._refitter:
            self._roots[deformed] = self._refitter.roots
            self._boxes[:, deformed] = self._refitter.move([meshes[index] for index in deformed])
        return deformed
