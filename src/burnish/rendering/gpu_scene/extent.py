"""Where a scene's objects are: a few points round them, to fit views and shadow maps to."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from burnish.scene import Mesh

_CELLS = 16
_FEW_POINTS = 64
_MOST_TRANSFORMED = 1 << 18
_SMALL_MESH = 256
_CORNERS = np.array(list(product((0, 1), repeat=3)))


def hull_of(points: np.ndarray) -> np.ndarray:
    """A few hundred points at most, whose convex hull holds `points` and is at most one cell of a grid larger."""
    if len(points) <= _FEW_POINTS:
        return points.astype(np.float64)
    columns = np.ascontiguousarray(points.T)
    low = columns.min(1)
    cell = (columns.max(1).astype(np.float64) - low) / _CELLS
    per_unit = (1 / np.where(cell > 1e-30, cell, 1)).astype(columns.dtype)
    occupied = np.zeros((_CELLS,) * 3, bool)
    occupied[tuple(np.minimum((columns - low[:, None]) * per_unit[:, None], _CELLS - 1).astype(np.uint8))] = True
    corners = np.zeros((_CELLS + 1,) * 3, bool)
    for x, y, z in _CORNERS:
        corners[x : x + _CELLS, y : y + _CELLS, z : z + _CELLS] |= occupied
    outermost = corners.copy()
    for axis in range(3):
        before = corners.cumsum(axis)
        outermost &= (before == 1) | (before == corners.sum(axis, keepdims=True))
    return low + np.argwhere(outermost) * cell


def placed_hull(hulls: Sequence[np.ndarray], mesh_of: np.ndarray, transforms: np.ndarray) -> np.ndarray:
    """The hull of objects, from the hull of each mesh."""
    order = np.argsort(mesh_of, kind="stable")
    groups = np.split(order, np.searchsorted(mesh_of[order], np.arange(1, len(hulls))))
    pieces = [np.empty((0, 3))]
    for hull, members in zip(hulls, groups, strict=False):
        if len(hull) * len(mesh_of) > _MOST_TRANSFORMED:
            hull = np.where(_CORNERS, hull.max(0), hull.min(0))
        matrices = transforms[members]
        pieces.append(np.swapaxes(matrices[:, :3, :3] @ hull.T + matrices[:, :3, 3:], 1, 2).reshape(-1, 3))
    points = np.concatenate(pieces)
    return points if len(mesh_of) == 1 else hull_of(points)


def find_backdrop(
    meshes: Sequence[Mesh], hulls: Sequence[np.ndarray], mesh_of: np.ndarray, transforms: np.ndarray
) -> int | None:
    """The largest object, if it is convex, as a floor is. It cannot shade itself, so only the others need maps."""
    if len(mesh_of) < 2:
        return None
    sides = np.array([np.ptp(hull, axis=0) if len(hull) else np.zeros(3) for hull in hulls])
    largest = int(np.linalg.norm(transforms[:, :3, :3] * sides[mesh_of][:, None], axis=(1, 2)).argmax())
    return largest if _is_convex(meshes[mesh_of[largest]], sides[mesh_of[largest]]) else None


def _is_convex(mesh: Mesh, sides: np.ndarray) -> bool:
    if mesh.mode != "triangles" or not len(mesh.indices):
        return False
    if sides.min() <= 1e-6 * sides.max():
        return True
    if max(len(mesh.indices), len(mesh.positions)) > _SMALL_MESH:
        return False
    a, b, c = np.swapaxes(mesh.positions[mesh.indices].astype(np.float64), 0, 1)
    normals = np.cross(b - a, c - a)
    heights = mesh.positions @ normals.T - (a * normals).sum(1)
    return bool((heights <= 1e-5 * sides.max() * np.linalg.norm(normals, axis=1)).all())
