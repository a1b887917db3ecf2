"""The triangles that block light: a bounded number of them, none much larger than the others."""

from dataclasses import dataclass

import numpy as np

from burnish.rendering.raster.probes.arrays import cell_keys, leaders, lengths, starts_of
from burnish.rendering.raster.probes.lattice import Lattices
from burnish.rendering.raster.probes.shapes import Shapes

_PIECE = 6  # in spacings. A piece is one thread's work, and bounces light of one colour.
_FEWEST_CELLS = 2.5  # along a shape, so that simplifying leaves something of the smallest
_OVERDRAFT = 4  # times the budget, for what cannot be simplified


@dataclass(frozen=True)
class Occluders:
    corners: np.ndarray  # N×3×3, in world space, counter-clockwise from outside
    objects: np.ndarray
    triangles: np.ndarray  # of the shapes
    weights: np.ndarray  # N×3×3: where the corners lie in that triangle
    slack: float  # how far simplifying may have raised a surface


def gather_occluders(shapes: Shapes, blocks: np.ndarray, spacing: float, budget: int) -> Occluders:
    """`blocks` says, for each object, whether it takes part."""
    copies = np.bincount(shapes.of_object, blocks)
    triangles, corners, cell = _simplified(shapes, copies, budget)
    triangles, corners, weights = _cut_up(triangles, corners, _PIECE * spacing)
    areas = lengths(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])) / 2
    shape_of = shapes.of_triangle[triangles]
    chances = _chances(areas, copies[shape_of], _OVERDRAFT * budget)
    objects, pieces = _drawn(chances, shape_of, shapes.of_object, blocks)
    # Survivors grow to stand for those left out (Cook et al. 2007).
    corners, growth = corners[pieces], chances[pieces, None, None].astype(np.float32) ** -0.5 - 1
    corners += (corners - corners.mean(1, keepdims=True)) * growth
    placed = shapes.placed(objects.repeat(3), corners.reshape(-1, 3)).reshape(-1, 3, 3)
    placed[shapes.is_mirrored[objects]] = placed[shapes.is_mirrored[objects], ::-1]
    return Occluders(placed, objects, triangles[pieces], weights[pieces], cell / 4)


def _simplified(shapes: Shapes, copies: np.ndarray, budget: int) -> tuple[np.ndarray, np.ndarray, float]:
    """Vertex clustering (Rossignac and Borrel 1993): the triangles left, their corners, and the size of a cell.

    Each cell keeps one of its own vertices, so a convex shape only shrinks, and cannot shade itself.
    """
    if copies @ shapes.triangle_counts <= budget:
        triangles = np.flatnonzero(copies[shapes.of_triangle])
        return triangles, shapes.corners(triangles), 0.0
    areas = np.add.reduceat(shapes.areas, shapes.first_triangle, dtype=np.float64)
    cell = float(np.sqrt(3 * areas @ (shapes.coverings * copies / shapes.copies) / budget))
    cells = np.maximum(np.minimum(cell, shapes.sizes.max(1) / _FEWEST_CELLS), 1e-30)
    leader = leaders(cell_keys(shapes.positions, cells[shapes.of_vertex], shapes.of_vertex))
    # Tilting a large face would bury its probes, so its corners stay, and lead their cells.
    fixed = shapes.triangles[shapes.areas > (cells**2)[shapes.of_triangle]].ravel()
    successor = np.arange(len(leader), dtype=np.int32)
    successor[leader[fixed]] = fixed
    leader = successor[leader]
    moved = leader.take(shapes.triangles)
    a, b, c = moved.T
    triangles = np.flatnonzero((a != b) & (b != c) & (c != a) & (copies > 0)[shapes.of_triangle])
    leader[fixed] = fixed
    return triangles, shapes.positions[leader[shapes.triangles[triangles]]], float(cells[copies > 0].max())


def _cut_up(triangles: np.ndarray, corners: np.ndarray, size: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    lattices = Lattices.over(corners, size)
    whole, large = np.flatnonzero(lattices.rows == 1), np.flatnonzero(lattices.rows > 1)
    owners, cells = lattices[large].cells()
    sources = np.concatenate([whole, large[owners]])
    weights = np.concatenate([np.broadcast_to(np.eye(3, dtype=np.float32), (len(whole), 3, 3)), cells])
    pieces = np.concatenate([corners[whole], cells @ corners[large[owners]]])
    order = np.argsort(sources, kind="stable")
    return triangles[sources[order]], pieces[order], weights[order]


def _chances(areas: np.ndarray, copies: np.ndarray, most: int) -> np.ndarray:
    """The chance of keeping each piece: 1, or less for the smallest when there are too many."""
    if copies.sum() <= most:
        return (areas > 0).astype(np.float64)
    return np.minimum(areas * (most / max(areas @ copies, 1e-300)), 1, dtype=np.float64)


def _drawn(
    chances: np.ndarray, shape_of: np.ndarray, object_shapes: np.ndarray, blocks: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The objects and pieces met at unit steps along the chances of all objects' pieces, laid end to end."""
    totals = np.bincount(shape_of, chances, minlength=object_shapes.max() + 1)
    spans = totals[object_shapes] * blocks
    steps = np.arange(0.5, spans.sum() - 1e-3)
    objects = np.searchsorted(np.cumsum(spans), steps, "right")
    along = steps - starts_of(spans)[objects] + starts_of(totals)[object_shapes[objects]]
    pieces = np.searchsorted(np.cumsum(chances), along, "right").clip(max=len(chances) - 1)
    is_own = shape_of[pieces] == object_shapes[objects]  # rounding can step over the end of a shape
    return objects[is_own], pieces[is_own]
