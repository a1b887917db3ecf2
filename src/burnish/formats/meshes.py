"""From a file's vertex arrays to a Mesh: what every format has to check and repair."""

from typing import Any

import numpy as np

from burnish.errors import BurnishError
from burnish.formats.source import Source
from burnish.scene import Material, Mesh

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


def fan_triangles(corners: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Triangles that fan out from each polygon's first corner. `corners` holds the polygons end to end."""
    counts = np.maximum(sizes - 2, 0)
    first = np.repeat(np.cumsum(sizes) - sizes, counts)
    second = first + np.arange(len(first)) - np.repeat(np.cumsum(counts) - counts, counts) + 1
    return np.stack([corners[first], corners[second], corners[second + 1]], axis=1)


def repaired_mesh(source: Source, arrays: dict[str, np.ndarray], indices: np.ndarray, mode: str, flat: bool) -> Mesh:
    """`arrays` are Mesh's arguments by name. `flat` says how to shade triangles that have no normals."""
    arrays = dict(arrays)
    positions = arrays.pop("positions")
    if not np.isfinite(positions).all():
        raise BurnishError(f"the position of vertex {np.argwhere(~np.isfinite(positions))[0, 0]} is NaN or infinite")
    for name in ("uvs", "uvs1", "colors"):
        if name in arrays and not np.isfinite(arrays[name]).all():
            source.warn(f"some {name} are NaN or infinite", "they are taken as 0")
            arrays[name] = np.nan_to_num(arrays[name], posinf=0, neginf=0)
    if "colors" in arrays and arrays["colors"].min() < 0:
        source.warn("some vertex colours are negative", "they are taken as 0")
        arrays["colors"] = np.maximum(arrays["colors"], 0)
    if "normals" in arrays:
        normals, is_bad = _unit(arrays.pop("normals"))
        if is_bad.any():
            source.warn("some normals are zero or NaN", "they are computed from the faces")
        if not is_bad.all():
            if is_bad.any():
                normals[is_bad] = Mesh(positions, indices, mode=mode).normals[is_bad]
            arrays["normals"] = normals
    if (tangents := arrays.pop("tangents", None)) is not None and "normals" in arrays:
        directions, is_bad = _unit(tangents[:, :3])
        if is_bad.any():
            source.warn("some tangents are zero or NaN", "all are computed from the UVs")
        else:
            arrays["tangents"] = np.column_stack([directions, np.where(tangents[:, 3] < 0, np.float32(-1), 1)])
    return Mesh(positions, indices, mode=mode, flat=flat and mode == "triangles" and "normals" not in arrays, **arrays)


def material_for(mesh: Mesh, material: Material, unlit_twins: dict[Material, Material]) -> Material:
    """Points and lines without normals cannot be lit, so they take an unlit copy of their material."""
    if mesh.mode == "triangles" or mesh.given_normals is not None:
        return material
    if material not in unlit_twins:
        unlit_twins[material] = material.replace(unlit=True)
    return unlit_twins[material]


def _unit(vectors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The vectors at length 1, and which of them have no direction."""
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    is_bad = ~(np.isfinite(lengths) & (lengths > _SHORTEST_DIRECTION))
    return vectors / np.where(is_bad, 1, lengths)[:, None], is_bad
