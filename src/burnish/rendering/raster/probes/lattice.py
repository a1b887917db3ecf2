"""Nodes spread evenly over triangles of any proportions, after mesh colours (Yuksel et al. 2010).

Rows run from the apex, which faces the shortest edge, to that edge. Row j has ceil(j / stretch) segments, so
a sliver gets two nodes a row. nodes.wgsl finds the nodes round a pixel by the same numbering.
"""

from dataclasses import dataclass

import numpy as np

from burnish.rendering.raster.probes.arrays import lengths, ragged

COLORS = 7


@dataclass(frozen=True)
class Lattices:
    """One lattice for each of some triangles."""

    apex: np.ndarray
    rows: np.ndarray
    stretch: np.ndarray

    @classmethod
    def over(cls, corners: np.ndarray, spacing: np.ndarray) -> "Lattices":
        """For N×3×3 corners, with a spacing for each. Half a square gets a square grid."""
        edges = lengths(corners[:, [1, 2, 0]] - corners[:, [2, 0, 1]])
        across, rows = np.maximum(np.rint(np.sort(edges, axis=1)[:, :2].T / spacing), 1)
        return cls(edges.argmin(1), rows.astype(np.intp), np.rint(rows / across).astype(np.intp))

    def __getitem__(self, which: np.ndarray) -> "Lattices":
        return Lattices(self.apex[which], self.rows[which], self.stretch[which])

    @property
    def sizes(self) -> np.ndarray:
        return self._row_start(self.rows + 1)

    def nodes(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """Every node's lattice, barycentric weights and colour, in order, and 2×N: the nodes that edges join.

        A node and its six neighbours have seven different colours.
        """
        owners, row, place = self._places(self.rows + 1)
        own = self[owners]
        segments, has_next_row = own._segments(row), row < own.rows
        beside, below = np.flatnonzero(place < segments), np.flatnonzero(has_next_row)
        aslant = np.flatnonzero(has_next_row & (place < own._segments(row + 1)))
        ends = [beside + 1, below + segments[below] + 1, aslant + segments[aslant] + 2]
        edges = np.array([np.concatenate([beside, below, aslant]), np.concatenate(ends)])
        return owners, own._weights(row, place), (place + 2 * row) % COLORS, edges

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
