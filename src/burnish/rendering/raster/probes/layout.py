"""Where each shape's probes lie, and which of them each triangle reads."""

import numpy as np

from burnish.rendering.raster.probes.arrays import blend, cell_keys, leaders, ragged, starts_of
from burnish.rendering.raster.probes.lattice import Lattices
from burnish.rendering.raster.probes.shapes import Shapes

NEIGHBOURS = 8

_LARGE = 1.5  # in spacings: a triangle with a longer edge gets a lattice
_NODES_A_PROBE = 4  # lattices repeat the nodes on their edges, which are then merged
_FINEST = 1 / 500  # of the scene's diagonal
_FIRST_CELL = 0.35  # in spacings
_OVERDRAFT = 3  # detail in the meshes may take this many times the budget
_GROWTH = 1.4


class Layout:
    """A probe is a point of a shape, given by `triangles` and `weights`. They are sorted by shape.

    Vertices and lattice nodes that lie close together and face the same way share a probe.
    """

    def __init__(self, shapes: Shapes, sides: np.ndarray, budget: int, diagonal: float) -> None:
        """`sides` is, for each shape, the mean number of sides that its objects show."""
        self._shapes = shapes
        self._choose_lattices(sides * shapes.coverings, budget, diagonal)
        self._share_probes(sides * shapes.copies, budget)

    def _choose_lattices(self, coverings: np.ndarray, budget: int, diagonal: float) -> None:
        shapes = self._shapes
        area = np.add.reduceat(shapes.areas, shapes.first_triangle, dtype=np.float64) @ coverings
        self.spacing = max(float(np.sqrt(area / budget)), _FINEST * diagonal)
        while True:
            self._large = np.flatnonzero(shapes.longest_edges > _LARGE * self.spacing)
            self._lattices = Lattices.over(shapes.corners(self._large), self.spacing)
            sizes = self._lattices.sizes
            excess = sizes @ np.maximum(coverings, 1)[shapes.of_triangle[self._large]] / (_NODES_A_PROBE * budget)
            if excess <= 1:
                self._first_node = starts_of(sizes)
                return
            self.spacing *= float(np.clip(np.sqrt(excess), 1.15, 2))

    def _share_probes(self, uses: np.ndarray, budget: int) -> None:
        shapes = self._shapes
        corner_of = _corner_of_each_vertex(shapes)
        vertices = np.flatnonzero(corner_of >= 0)
        owners, node_weights, node_edges = self._lattices.nodes()
        node_triangles = self._large[owners]
        # Vertices come last, because the last in a cell leads it, and they mark the detail.
        points = np.concatenate(
            [blend(shapes.corners(node_triangles), node_weights), shapes.positions.take(vertices, 0)]
        )
        normals = np.concatenate(
            [shapes.smooth_normals(node_triangles, node_weights), shapes.normals.take(vertices, 0)]
        )
        shape_of = np.concatenate([shapes.of_triangle[node_triangles], shapes.of_vertex[vertices]])
        chosen, probe_of = self._merged(points, normals, shape_of, uses, budget)

        self.shape_of, self.positions, self.normals = shape_of[chosen], points[chosen], normals[chosen]
        self.counts = np.bincount(self.shape_of, minlength=len(uses))
        vertex_probes = np.zeros(len(corner_of), np.int32)
        vertex_probes[vertices] = probe_of[len(owners) :]
        self._corner_probes, self._node_probes = vertex_probes.take(shapes.triangles), probe_of[: len(owners)]
        self.neighbours = self._neighbours(self._node_probes[node_edges])
        first_probe = starts_of(self.counts).astype(np.int32)
        self._corner_probes -= first_probe[shapes.of_triangle, None]
        self._node_probes -= first_probe[shape_of[: len(owners)]]

        is_node = chosen < len(owners)
        self.triangles, self.weights = np.empty(len(chosen), np.intp), np.empty((len(chosen), 3), np.float32)
        self.triangles[is_node], self.weights[is_node] = node_triangles[chosen[is_node]], node_weights[chosen[is_node]]
        corners = corner_of[vertices[chosen[~is_node] - len(owners)]]
        self.triangles[~is_node], self.weights[~is_node] = corners // 3, np.eye(3)[corners % 3]

    def _merged(
        self, points: np.ndarray, normals: np.ndarray, shape_of: np.ndarray, uses: np.ndarray, budget: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """The points that become probes, and each point's probe. Cells grow until few enough are left."""
        chosen = np.arange(len(points), dtype=np.int32)
        probe_of = chosen.copy()
        cell, largest = _FIRST_CELL * self.spacing, 2 * float(self._shapes.sizes.max())
        if len(points) > _NODES_A_PROBE * _OVERDRAFT * budget:
            cell *= _GROWTH
        while True:
            facings = _facings(normals, is_fine=cell < self.spacing)
            leader = leaders(cell_keys(points, cell, shape_of, facings))
            kept = np.flatnonzero(leader == np.arange(len(leader), dtype=np.int32))
            kept = kept[np.argsort(shape_of[kept], kind="stable")]
            renumbered = np.empty(len(leader), np.int32)
            renumbered[kept] = np.arange(len(kept))
            probe_of, chosen = renumbered[leader][probe_of], chosen[kept]
            points, normals, shape_of = points[kept], normals[kept], shape_of[kept]
            if uses[shape_of].sum() <= _OVERDRAFT * budget or cell > max(largest, self.spacing):
                return chosen, probe_of
            cell *= _GROWTH

    def _neighbours(self, lattice_edges: np.ndarray) -> np.ndarray:
        """For each probe, the steps from its index to those of the probes that edges join it to, then zeros."""
        a, b, c = self._corner_probes.T
        spans = (a != b) | (b != c)
        spans[self._large] = False
        corners = self._corner_probes[spans]
        starts = np.concatenate([lattice_edges[0], corners.ravel()])
        ends = np.concatenate([lattice_edges[1], corners[:, [1, 2, 0]].ravel()])
        starts, ends = (each[starts != ends].astype(np.int64) for each in (starts, ends))
        pairs = np.sort(np.concatenate([starts << 32 | ends, ends << 32 | starts]))
        pairs = pairs[np.diff(pairs, prepend=-1) > 0]
        probes, places = ragged(np.bincount(pairs >> 32))
        steps = np.zeros((len(self.shape_of), NEIGHBOURS + 1), np.int32)
        steps[probes, np.minimum(places, NEIGHBOURS)] = (pairs & 0xFFFFFFFF) - probes
        return steps[:, :NEIGHBOURS]

    def nearest(self, triangles: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """The probe, counted within its shape, that lies nearest to each point."""
        probes = self._corner_probes[triangles, weights.argmax(1)]
        has_lattice = self._shapes.longest_edges[triangles] > _LARGE * self.spacing
        which = np.searchsorted(self._large, triangles[has_lattice])
        nodes = self._first_node[which] + self._lattices[which].nearest(weights[has_lattice])
        probes[has_lattice] = self._node_probes[nodes]
        return probes

    def texels(self, first: int) -> np.ndarray:
        """A texel for each triangle, then the lattices' probes, for a table in which they start at texel `first`.

        A triangle has its three corners' probes and 0, or its lattice's first word, apex, stretch and rows.
        """
        triangles, lattices = self._shapes.triangles, self._lattices
        texels = np.zeros((len(triangles) + -(-len(self._node_probes) // 4), 4), np.int32)
        texels[: len(triangles), :3] = self._corner_probes
        first_word = 4 * (first + len(triangles)) + self._first_node
        texels[self._large] = np.stack([first_word, lattices.apex, lattices.stretch, lattices.rows], axis=1)
        texels[len(triangles) :].reshape(-1)[: len(self._node_probes)] = self._node_probes
        return texels


def _corner_of_each_vertex(shapes: Shapes) -> np.ndarray:
    """A corner (3 × triangle + 0, 1 or 2) at each vertex, or -1. Slivers come second: their normals are unsure."""
    corner_of = np.full(len(shapes.positions), -1, np.int32)
    corner_of[shapes.triangles.ravel()] = np.arange(shapes.triangles.size, dtype=np.int32)
    is_sliver = shapes.areas <= 1e-3 * shapes.longest_edges**2
    is_unsure = is_sliver[corner_of // 3] & (corner_of >= 0)
    if is_unsure.any():
        corners = np.flatnonzero(is_unsure[shapes.triangles] & ~is_sliver[:, None])
        corner_of[shapes.triangles.ravel()[corners]] = corners
    return corner_of


def _facings(normals: np.ndarray, is_fine: bool) -> np.ndarray:
    """The nearest of a cube's 26 directions, or of its 6 faces."""
    x, y, z = np.abs(normals.T)
    least = np.maximum(np.maximum(x, y), z) * (0.45 if is_fine else 1)
    facings = np.zeros(len(normals), np.int8)
    for component in normals.T:
        is_open = True if is_fine else facings == 0
        facings = 3 * facings + ((component >= least).view(np.int8) - (component <= -least)) * is_open
    return facings
