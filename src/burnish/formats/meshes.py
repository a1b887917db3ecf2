"""From a file's vertex arrays to a Mesh: what every format has to check and repair."""

from typing import Any

import numpy as np

from burnish.errors import BurnishError
from burnish.formats.source import Source
from burnish.scene import Mesh

_SHORTEST_DIRECTION = 1e-6


def used_vertices(indices: np.ndarray, vertex_count: int) -> tuple[Any, np.ndarray]:
    """The rows of the vertices that `indices` use, and indices into those rows.

    Many parts often share one large vertex array. Each keeps only its own, in time that does not depend on the rest.
    """
    low, high = int(indices.min()), int(indices.max())
    if low < 0 or high >= vertex_count:
        raise BurnishError(f"index {low if low < 0 else high:,} is out of range: there are {vertex_count:,} vertices")
    if high - low > 8 * indices.size:
        rows, renumbered = np.unique(indices, return_inverse=True)
        return rows, renumbered.reshape(indices.shape)
    indices = indices - indices.dtype.type(low) if low else indices
    is_used = np.zeros(high - low + 1, bool)
    is_used[indices] = True
    if is_used.all():
        return slice(low, high + 1), indices
    return np.flatnonzero(is_used) + low, (np.cumsum(is_used, dtype=np.uint32) - 1)[indices]


def checked_positions(positions: np.ndarray, used: np.ndarray | None = None) -> np.ndarray:
    """Floats that keep every digit. The vertices `used` (by default all) must be finite."""
    positions = positions.astype(np.result_type(positions, np.float32), copy=False)
    if len(lost := _lost(positions)) and used is not None:
        lost = lost[np.isin(lost, used)]
    if len(lost):
        raise BurnishError(f"the position of vertex {lost[0]} is NaN or infinite")
    return positions


def finite_points(source: Source, positions: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """The N×1 `rows` of a point cloud, without the NaN that a depth camera writes where it saw nothing."""
    if not len(lost := _lost(positions)):
        return rows
    kept = rows[~np.isin(rows[:, 0], lost)]
    if len(kept) < len(rows):
        if not len(kept):
            raise BurnishError("all of its points are NaN or infinite")
        source.warn(f"{len(rows) - len(kept):,} points are NaN or infinite", "they are left out")
    return kept


def count_unused(source: Source, positions: np.ndarray, is_used: np.ndarray) -> int:
    """How many vertices no primitive uses. Those that are NaN stand for gaps in a scan, and are only warned of."""
    unused = positions[~is_used]
    if lost := len(_lost(unused)):
        source.warn(f"{lost:,} unused vertices are NaN or infinite", "they are left out")
    return len(unused) - lost


def _lost(positions: np.ndarray) -> np.ndarray:
    largest = np.finfo(np.float32).max
    if -largest <= positions.min(initial=0) and positions.max(initial=0) <= largest:
        return np.zeros(0, np.intp)
    return np.flatnonzero(~(np.abs(positions) <= largest).all(1))


def repaired_mesh(source: Source, arrays: dict[str, np.ndarray], indices: np.ndarray, mode: str) -> Mesh:
    """`arrays` are Mesh's arguments by name. Triangles without normals are shaded flat."""
    arrays = dict(arrays)
    positions = checked_positions(arrays.pop("positions"))
    for name in ("uvs", "uvs1", "colors"):
        if name in arrays and not np.isfinite(arrays[name]).all():
            source.warn(f"some {name} are NaN or infinite", "they are taken as 0")
            arrays[name] = np.nan_to_num(arrays[name], posinf=0, neginf=0)
    if "colors" in arrays and arrays["colors"].min() < 0:
        source.warn("some vertex colours are negative", "they are taken as 0")
        arrays["colors"] = np.maximum(arrays["colors"], 0)
    for name in ("normals", "tangents"):
        if name in arrays and (is_bad := _lack_direction(arrays[name])).any():
            source.warn(f"some {name} are zero or NaN", "they are computed from the faces")
            arrays[name] = np.where(is_bad[:, None], 0, arrays[name])  # which Mesh takes as missing
            if is_bad.all():
                del arrays[name]
    if "normals" not in arrays:
        arrays.pop("tangents", None)
    return Mesh(positions, indices, mode=mode, flat=mode == "triangles" and "normals" not in arrays, **arrays)


def _lack_direction(vectors: np.ndarray) -> np.ndarray:
    squares = np.einsum("ij,ij->i", vectors[:, :3], vectors[:, :3])
    return ~(np.isfinite(squares + vectors[:, -1]) & (squares > _SHORTEST_DIRECTION**2))
