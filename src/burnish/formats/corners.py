"""Meshes from formats in which a corner picks its position, UV, normal and colour separately."""

from typing import NamedTuple

import numpy as np

from burnish.color import LINEAR_FROM_BYTE, linear_from_srgb
from burnish.formats.meshes import finite_points, repaired_mesh, used_vertices
from burnish.formats.source import Source
from burnish.geometry import face_normals, smooth_normals
from burnish.scene import Mesh

_MOST_AT_AN_EDGE = 4  # two faces, and the twin of each
_OVERSHOOT = 4  # colours up to this many times the top of a scale are taken to be on it


class Column(NamedTuple):
    """Values, and the row that each corner of each triangle (or line, or point) takes."""

    table: np.ndarray
    rows: np.ndarray


def corner_mesh(source: Source, columns: dict[str, Column]) -> Mesh:
    """`columns` are Mesh's arrays by name. Corners that agree in all of them become one vertex."""
    if columns["positions"].rows.shape[1] == 1:
        kept = finite_points(source, columns["positions"].table, columns["positions"].rows)
        if len(kept) < len(columns["positions"].rows):
            is_kept = np.isin(columns["positions"].rows[:, 0], kept)
            columns = {name: Column(table, rows[is_kept]) for name, (table, rows) in columns.items()}
    positions = columns["positions"]
    mode = ("points", "lines", "triangles")[positions.rows.shape[1] - 1]
    others = [rows for _, rows in columns.values() if not np.array_equal(rows, positions.rows)]
    if others:
        indices = positions.rows.ravel()
        for rows in others:
            keys = indices.astype(np.int64) * (int(rows.max()) + 1) + rows.ravel()
            _, examples, indices = np.unique(keys, return_index=True, return_inverse=True)
        arrays = {name: table[rows.ravel()[examples]] for name, (table, rows) in columns.items()}
    else:
        used, indices = used_vertices(positions.rows, len(positions.table))
        arrays = {name: table[used] for name, (table, _) in columns.items()}
    arrays = {
        name: each if name == "positions" else each.astype(np.float32, copy=False) for name, each in arrays.items()
    }
    return repaired_mesh(source, arrays, indices.reshape(positions.rows.shape), mode)


def grouped_normals(positions: Column, groups: np.ndarray) -> Column:
    """Normals that are shared by the corners with the same number in `groups`, which must lie on one vertex."""
    _, examples, rows = np.unique(groups.ravel(), return_index=True, return_inverse=True)
    rows = rows.reshape(-1, 3)
    return Column(smooth_normals(positions.table[positions.rows.ravel()[examples]], rows), rows)


def creased_normals(positions: Column, crease: float = 35) -> Column:
    """For files that say nothing of smoothing: scans come out smooth, and machined parts keep their edges."""
    here, there = _gentle_edges(positions, crease)
    following = lambda corners: corners - corners % 3 + (corners + 1) % 3  # noqa: E731
    first, second = np.concatenate([here, following(here)]), np.concatenate([following(there), there])
    groups = connected_groups(positions.rows.size, first, second)
    is_first = groups == np.arange(len(groups))
    rows = (np.cumsum(is_first, dtype=np.int32) - 1)[groups].reshape(-1, 3)
    return Column(smooth_normals(positions.table[positions.rows.ravel()[is_first]], rows), rows)


def connected_groups(count: int, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """For each of `count` items, the lowest that the pairs (`first`, `second`) lead to from it."""
    groups = np.arange(count, dtype=np.int32)
    while len(first):  # hook the higher on the lower, then shorten the chains
        groups[np.maximum(first, second)] = np.minimum(first, second)
        while not np.array_equal(shorter := groups.take(groups), groups):
            groups = shorter
        first, second = groups.take(first), groups.take(second)
        is_apart = first != second
        first, second = first[is_apart], second[is_apart]
    return groups


def _gentle_edges(positions: Column, crease: float) -> tuple[np.ndarray, np.ndarray]:
    """Pairs of corners at which one edge starts in its two triangles, if those bend by under `crease` degrees."""
    starts, ends = positions.rows.ravel(), np.roll(positions.rows, -1, axis=1).ravel()
    keys = np.minimum(starts, ends).astype(np.int64) * len(positions.table) + np.maximum(starts, ends)
    order = np.argsort(keys, kind="stable").astype(np.int32)
    keys = keys[order]
    places = {gap: np.flatnonzero(keys[gap:] == keys[:-gap]) for gap in range(1, _MOST_AT_AN_EDGE)}
    here = np.concatenate([order.take(each) for each in places.values()])
    there = np.concatenate([order.take(each + gap) for gap, each in places.items()])
    normals = face_normals(positions.table, positions.rows)
    is_gentle = np.einsum("ij,ij->i", normals.take(here // 3, 0), normals.take(there // 3, 0)) > np.cos(
        np.radians(crease)
    )
    is_gentle &= starts[here] == ends[there]
    return here[is_gentle], there[is_gentle]


def linear_colors(colors: np.ndarray) -> np.ndarray:
    """From sRGB as bytes, or as other numbers up to 1, 255 or 65,535. Alpha is kept if it says anything."""
    rgb, alpha = colors[:, :3], colors[:, 3:]
    if colors.dtype == np.uint8:
        linear = LINEAR_FROM_BYTE.astype(np.float32)[rgb]
    else:
        linear = linear_from_srgb(_fractions(rgb, is_whole=colors.dtype.kind != "f"))
    alpha = _fractions(
        alpha, is_whole=False
    )  # it has a scale of its own: many writers put 1 beside 255, or the reverse
    return np.hstack([linear, alpha]) if alpha.any() and alpha.min() < 1 else linear


def _fractions(values: np.ndarray, is_whole: bool) -> np.ndarray:
    """Files do not say what is full. A few values a little past it, as filters leave, must not darken all the rest."""
    largest = np.max(values, initial=0, where=np.isfinite(values))
    is_whole = is_whole or (largest > 1 and not (values % 1 > 0).any())
    top = 65535 if largest > 255 * _OVERSHOOT else 255 if largest > _OVERSHOOT or is_whole else 1
    return np.minimum(values / np.float32(top), 1)


def from_bottom_left(uvs: np.ndarray) -> np.ndarray:
    """OBJ, PLY and trimesh count V from the bottom of the image."""
    return np.column_stack([uvs[:, 0], 1 - uvs[:, 1]])
