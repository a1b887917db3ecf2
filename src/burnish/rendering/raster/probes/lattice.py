"""Nodes spread evenly over triangles of any proportions, after mesh colours (Yuksel et al. 2010).

Rows run from the apex, which faces the shortest edge, to that edge. Row j has ceil(j / stretch) segments, so
a sliver gets two nodes a row. blocking.wgsl finds the nodes round a pixel by the same numbering.
"""

from dataclasses import dataclass

import numpy as np

from burnish.rendering.raster.probes.arrays import lengths, ragged


@dataclass(frozen=True)
class Lattices:
    """One lattice for each of some triangles."""

    apex: np.ndarray
    rows: np.ndarray
    stretch: np.ndarray

    @classmethod
    def over(cls, corners: np.ndarray, spacing: float) -> "Lattices":
        edges = lengths(corners[:, [1, 2, 0]] - corners[:, [2, 0, 1]])
        rows, across = (np.maximum(np.rint(edge / spacing), 1) for edge in (edges.max(1), edges.min(1)))
        return cls(edges.argmin(1), rows.astype(np.intp), np.rint(rows / across).astype(np.intp))

    def __getitem__(self, which: np.ndarray) -> "Lattices":
        return Lattices(self.apex[which], self.rows[which], self.stretch[which])

    @property
    def sizes(self) -> np.ndarray:
        return self._row_start(self.rows + 1)

    def nodes(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The lattice and the barycentric weights of every node, in order, and 2×N: the nodes that edges join."""
        owners, row, place = self._places(self.rows + 1)
        own = self[owners]
        segments, has_next_row = own._segments(row), row < own.rows
        beside, below = np.flatnonzero(place < segments), np.flatnonzero(has_next_row)
        aslant = np.flatnonzero(has_next_row & (place < own._segments(row + 1)))
        ends = [beside + 1, below + segments[below] + 1, aslant + segments[aslant] + 2]
        edges = np.array([np.concatenate([beside, below, aslant]), np.concatenate(ends)])
        return owners, own._weights(row, place), edges

    def cells(self) -> tuple[np.ndarray, np.ndarray]:
        """The small triangles between the nodes, wound as the large ones: each one's lattice, and 3×3 weights."""
        owners, row, place = self._places(self.rows)
        own = self[owners]
        steps = ((0, 0), (1, 0), (1, 1), (0, 1))
        quads = np.stack([own._weights(row + down, place + along) for down, along in steps], axis=1)
        has_lower, has_upper = place < own._segments(row + 1), place < own._segments(row)
        cells = np.concatenate([quads[has_lower][:, :3], quads[has_upper][:, [0, 2, 3]]])
        return np.concatenate([owners[has_lower], owners[has_upper]]), cells

    def nearest(self, weights: np.ndarray) -> np.ndarray:
        """The node nearest to one point in each lattice."""
        each = np.arange(len(weights))
        down, along = 1 - weights[each, self.apex], weights[each, (self.apex + 2) % 3]
        row = np.rint(down * self.rows).astype(np.intp)
        return self._row_start(row) + np.rint(along / np.maximum(down, 1e-6) * self._segments(row)).astype(np.intp)

    def _segments(self, row: np.ndarray) -> np.ndarray:
        return (row + self.stretch - 1) // self.stretch

    def _row_start(self, row: np.ndarray) -> np.ndarray:
        segments = self._segments(row)
        return row + segments * (row - 1) - self.stretch * segments * (segments - 1) // 2

    def _places(self, row_counts: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        owners, row = ragged(row_counts)
        of_node, place = ragged(self[owners]._segments(row) + 1)
        return owners[of_node], row[of_node], place

    def _weights(self, row: np.ndarray, place: np.ndarray) -> np.ndarray:
        down = row / self.rows
        along = down * place / np.maximum(self._segments(row), 1)
        weights, first = np.empty(3 * len(row), np.float32), np.arange(0, 3 * len(row), 3)
        for step, weight in enumerate((1 - down, down - along, along)):
            weights[first + (self.apex + step) % 3] = weight
        return weights.reshape(-1, 3)
