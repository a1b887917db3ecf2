"""Several meshes in one set of arrays, each scaled so that its probes lie a distance of 1 apart."""

from collections.abc import Sequence

import numpy as np

from burnish.geometry import face_normals
from burnish.rendering.raster.probes.arrays import blend, starts_of
from burnish.scene import Mesh

_AT_ONCE = 1 << 14


class Shapes:
    """A shape is a mesh at one such scale. Shapes lie in the positive octant. Every mesh has triangles."""

    def __init__(self, meshes: Sequence[Mesh], scales: np.ndarray) -> None:
        parts = [_vertices(mesh) for mesh in meshes]
        vertex_counts = np.array([len(positions) for positions, _, _ in parts])
        self.triangle_counts = np.array([len(mesh.indices) for mesh in meshes])
        self.first_triangle = starts_of(self.triangle_counts)
        self.of_vertex = np.repeat(np.arange(len(meshes), dtype=np.int32), vertex_counts)
        self.of_triangle = np.repeat(np.arange(len(meshes), dtype=np.int32), self.triangle_counts)
        self.positions, self.normals, triangles = (np.concatenate(arrays) for arrays in zip(*parts, strict=True))
        first_vertex = starts_of(vertex_counts)
        self.triangles = triangles.view(np.int32)
        self.triangles += first_vertex.astype(np.int32)[self.of_triangle, None]
        stretch = scales.astype(np.float32).repeat(vertex_counts, axis=0)
        self.positions -= np.minimum.reduceat(self.positions, first_vertex).repeat(vertex_counts, axis=0)
        self.positions *= stretch
        self.normals *= (scales.min(1, keepdims=True) / scales).astype(np.float32).repeat(vertex_counts, axis=0)
        self._measure()
        self.shape_areas = np.add.reduceat(self.areas, self.first_triangle, dtype=np.float64)

    def _measure(self) -> None:
        self.areas, self.longest_edges = np.empty((2, len(self.triangles)), np.float32)
        for start in range(0, len(self.triangles), _AT_ONCE):
            run = slice(start, start + _AT_ONCE)
            a, b, c = np.ascontiguousarray(self.positions.take(self.triangles[run].T, axis=0).swapaxes(1, 2))
            u, v, w = b - a, c - a, c - b
            normal = u[[1, 2, 0]] * v[[2, 0, 1]] - u[[2, 0, 1]] * v[[1, 2, 0]]
            self.areas[run] = np.sqrt((normal * normal).sum(0)) / 2
            self.longest_edges[run] = np.sqrt(np.max([(edge * edge).sum(0) for edge in (u, v, w)], axis=0))

    def corners(self, triangles: np.ndarray) -> np.ndarray:
        return self.positions.take(self.triangles.take(triangles, axis=0), axis=0)

    def smooth_normals(self, triangles: np.ndarray, weights: np.ndarray) -> np.ndarray:
        return blend(self.normals.take(self.triangles.take(triangles, axis=0), axis=0), weights)


def _vertices(mesh: Mesh) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    if not mesh.flat:
        return mesh.offsets, mesh.normals, mesh.indices
    normals = face_normals(mesh.offsets, mesh.indices).repeat(3, axis=0)
    triangles = np.arange(mesh.indices.size, dtype=np.uint32).reshape(-1, 3)
    return mesh.offsets.take(mesh.indices.ravel(), axis=0), normals, triangles
