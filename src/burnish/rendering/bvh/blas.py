"""The bottom level (BLAS): a tree over a mesh's triangles, built once. Many small meshes are built together."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from burnish.gpu import AssetCache, Heap, Span
from burnish.rendering.bvh import records
from burnish.rendering.bvh.tree import Trees
from burnish.scene import Mesh

HEAP = "bvh"
_TRIANGLES_AT_ONCE = 1 << 17


@dataclass(eq=False)
class Blas:
    """A mesh's records on the device, with the root first."""

    span: Span
    box: np.ndarray  # (−low, high)

    @property
    def nbytes(self) -> int:
        return self.span.nbytes


@dataclass(eq=False)
class Topology:
    """The shape of one mesh's tree, as in `Trees`, with each record's depth. It is kept for meshes that deform."""

    first: np.ndarray
    count: np.ndarray
    depth: np.ndarray

    @property
    def nbytes(self) -> int:
        return self.first.nbytes + self.count.nbytes + self.depth.nbytes


def blases_of(cache: AssetCache, meshes: Sequence[Mesh]) -> list[Blas]:
    return _cached(cache, meshes, "blas", partial(_Forest.uploaded, heap=cache.heap(HEAP)))


def topologies_of(cache: AssetCache, meshes: Sequence[Mesh]) -> list[Topology]:
    return _cached(cache, meshes, "bvh topology", _Forest.topologies)


def _cached(cache: AssetCache, meshes: Sequence[Mesh], key: str, build: Callable[["_Forest"], list[Any]]) -> list[Any]:
    assets: dict[Mesh, Any] = {}

    def keep(mesh: Mesh) -> None:
        assets[mesh] = cache.get(mesh, key, lambda: assets[mesh])

    for mesh in meshes:
        if cache.holds(mesh, key):
            keep(mesh)
    for batch in _batches([mesh for mesh in dict.fromkeys(meshes) if mesh not in assets]):
        for mesh, assets[mesh] in zip(batch, build(_Forest(batch)), strict=True):
            keep(mesh)
    return [assets[mesh] for mesh in meshes]


def _batches(meshes: list[Mesh]) -> Iterator[list[Mesh]]:
    start = triangles = 0
    for end, mesh in enumerate(meshes, 1):
        triangles += len(mesh.indices)
        if triangles >= _TRIANGLES_AT_ONCE or end == len(meshes):
            yield meshes[start:end]
            start, triangles = end, 0


class _Forest:
    """The trees of several meshes. Their records are mixed level by level; `order` lists them mesh by mesh."""

    def __init__(self, meshes: list[Mesh]) -> None:
        sizes = np.array([len(mesh.indices) for mesh in meshes])
        self.corners = np.concatenate([mesh.offsets.take(mesh.indices.T, 0) for mesh in meshes], 1)
        self.boxes = records.triangle_boxes(self.corners)
        self.trees = Trees.over(self.boxes, sizes, records.BLAS_DEPTH)
        self.mesh_of = self.trees.tree_of_records()
        self.order = np.argsort(self.mesh_of, kind="stable")
        self.starts = np.concatenate([[0], np.bincount(self.mesh_of).cumsum()])
        self.places = np.empty(len(self.order), np.int32)  # of each record in its own mesh's tree
        self.places[self.order] = np.arange(len(self.order)) - self.starts[:-1].repeat(np.diff(self.starts))
        self.triangles = self.trees.first[self.trees.leaves]
        self.rows = self.triangles - (sizes.cumsum() - sizes)[self.mesh_of[self.trees.leaves]]

    def uploaded(self, heap: Heap) -> list[Blas]:
        heap.reserve(len(self.order) * records.TEXELS)
        spans = [heap.allocate(count * records.TEXELS) for count in np.diff(self.starts).tolist()]
        roots = np.array([span.first for span in spans]) // records.TEXELS
        boxes = self.trees.fitted(self.boxes.take(self.triangles, 1).T)
        table = records.blank_records(len(self.order))
        records.write_triangles(table, self.trees.leaves, self.corners.take(self.triangles, 1), self.rows)
        records.link_nodes(table, self.trees, roots[self.mesh_of] + self.places)
        records.write_boxes(table, self.trees, boxes)
        if len(spans) > 1:
            table = table.take(self.order, 0)
        # Spans mostly follow each other, and one write for all of them is far quicker than one for each.
        gaps = np.flatnonzero(np.diff(roots) != np.diff(self.starts)[:-1]) + 1
        for start, end in pairwise([0, *gaps, len(spans)]):
            heap.table.write(table[self.starts[start] : self.starts[end]], spans[start].first)
        return [Blas(span, box) for span, box in zip(spans, boxes[: len(spans)].copy(), strict=True)]

    def topologies(self) -> list[Topology]:
        trees = self.trees
        first = self.places[trees.first]  # wrong for leaves, but within range
        first[trees.leaves] = self.rows
        depth = np.arange(len(trees.level_ends), dtype=np.int8).repeat(np.diff([0, *trees.level_ends]))
        return [Topology(first[own], trees.count[own], depth[own]) for own in np.split(self.order, self.starts[1:-1])]
