"""A scene's triangles in one set of arrays. A shape is a mesh at about the size at which some objects show it."""

from collections.abc import Sequence

import numpy as np

from burnish.geometry import face_normals
from burnish.rendering.raster.probes.arrays import blend, lengths, numbered, ragged, starts_of, units
from burnish.scene import Mesh

_FEW_TRIANGLES = 500  # a mesh this small gets a shape for each way that it is stretched
_THINNEST = 1e-4  # of an object's largest scale, so that a flattened object can still be divided by its scale
_AT_ONCE = 1 << 14


class Shapes:
    """Shapes lie in the positive octant, in world units. Every mesh that is given has triangles."""

    def __init__(self, meshes: Sequence[Mesh], transforms: np.ndarray) -> None:
        scales = np.linalg.norm(transforms[:, :3, :3], axis=1)
        scales = np.maximum(scales, _THINNEST * scales.max(1, keepdims=True))
        examples, self.of_object = _sorted_by_size(meshes, scales)
        self.copies = np.bincount(self.of_object)
        shape_scales = np.zeros((len(examples), 3))
        np.maximum.at(shape_scales, self.of_object, scales)
        lows = self._join([meshes[index] for index in examples], shape_scales)
        self._measure()
        linear = transforms[:, :3, :3]
        self._linear = (linear / shape_scales[self.of_object, None]).astype(np.float32)
        self._shift = (np.einsum("nij,nj->ni", linear, lows[self.of_object]) + transforms[:, :3, 3]).astype(np.float32)
        cofactors = np.cross(self._linear[:, [1, 2, 0]], self._linear[:, [2, 0, 1]])
        self.is_mirrored = np.einsum("ni,ni->n", cofactors[:, 0], self._linear[:, 0]) < 0
        self._normal_matrices = np.where(self.is_mirrored[:, None, None], -cofactors, cofactors)
        # The area that each shape has in all its objects together, for each unit of its own.
        self.coverings = np.bincount(self.of_object, lengths(cofactors.reshape(-1, 9)) / np.sqrt(3))

    def _join(self, meshes: list[Mesh], scales: np.ndarray) -> np.ndarray:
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
        lows, highs = (bound.reduceat(self.positions, first_vertex) for bound in (np.minimum, np.maximum))
        self.sizes = ((highs - lows) * scales).astype(np.float32)
        stretch = scales.astype(np.float32).repeat(vertex_counts, axis=0)
        self.positions -= lows.repeat(vertex_counts, axis=0)
        self.positions *= stretch
        self.normals /= stretch
        return lows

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

    def face_normals(self, triangles: np.ndarray) -> np.ndarray:
        return face_normals(self.positions, self.triangles.take(triangles, axis=0))

    def copied(self, shape_of_item: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Every object's copy of items that are sorted by shape: the object and the item of each."""
        counts = np.bincount(shape_of_item, minlength=len(self.copies))
        objects, places = ragged(counts[self.of_object])
        return objects, starts_of(counts)[self.of_object][objects] + places

    def placed(self, objects: np.ndarray, points: np.ndarray) -> np.ndarray:
        return np.einsum("nij,nj->ni", self._linear.take(objects, axis=0), points) + self._shift.take(objects, axis=0)

    def turned(self, objects: np.ndarray, normals: np.ndarray) -> np.ndarray:
        return units(np.einsum("nij,nj->ni", self._normal_matrices.take(objects, axis=0), normals))

    def bounds(self) -> np.ndarray:
        """The lowest and highest corners of a box round all objects."""
        halves = self.sizes[self.of_object] / 2
        centres = self.placed(np.arange(len(halves)), halves)
        reach = np.einsum("nij,nj->ni", np.abs(self._linear), halves)
        return np.array([(centres - reach).min(0), (centres + reach).max(0)])


def _sorted_by_size(meshes: Sequence[Mesh], scales: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """One object of each shape, and each object's shape."""
    examples, mesh_of = numbered(meshes)
    is_small = np.array([len(meshes[index].indices) <= _FEW_TRIANGLES for index in examples])[mesh_of]
    octaves = np.rint(np.log2(scales)).astype(np.int64) * is_small[:, None] % 1024
    _, examples, shape_of = np.unique(octaves @ (1, 1 << 10, 1 << 20) + (mesh_of << 30), True, True)
    return examples, shape_of


def _vertices(mesh: Mesh) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    if not mesh.flat:
        return mesh.positions, mesh.normals, mesh.indices
    normals = face_normals(mesh.positions, mesh.indices).repeat(3, axis=0)
    triangles = np.arange(mesh.indices.size, dtype=np.uint32).reshape(-1, 3)
    return mesh.positions.take(mesh.indices.ravel(), axis=0), normals, triangles
