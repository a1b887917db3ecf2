"""Tangents by the rules of Morten Mikkelsen's MikkTSpace, which normal maps are baked against.

Each triangle offers the direction in which u grows. At each corner that direction is laid flat against the vertex
normal and weighted by the corner's angle. Corners are summed when their position, normal, UV and handedness agree.
"""

from collections.abc import Callable

import numpy as np

from burnish.geometry.vectors import (
    NEXT,
    PREVIOUS,
    add_at,
    angle,
    are_unit,
    at_corners,
    columns,
    dot,
    first_equal,
    flattened,
    runs,
    unit,
    unit_rows,
)

_NOISE = 1e-6  # what rounding leaves of a unit vector that lay along the normal, or of a sum that cancelled


def mikktspace(
    positions: np.ndarray, normals: np.ndarray, uvs: np.ndarray, triangles: np.ndarray, *, split: bool = True
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """(tangents, triangles, copied): a vertex where UVs mirror needs two tangents, so it gains a copy at the end.

    Without `split` there are no copies, and such a vertex takes the side that has the larger share of it.
    """
    count = len(positions)
    twin = first_equal(positions, normals, uvs)  # a file may repeat a vertex; its tangent must not differ
    sums = np.zeros((3, 2 * count), np.float32)  # even places for plain corners, odd ones for mirrored corners
    handedness = np.zeros(len(triangles), np.int8)
    for run in runs(len(triangles)):
        weighted, handedness[run] = _corner_tangents(positions, normals, uvs, triangles[run])
        add_at(sums, 2 * twin[triangles[run].T] + (handedness[run] < 0), weighted)

    plain, mirrored = np.zeros((2, count), bool)
    plain[triangles[handedness > 0]] = mirrored[triangles[handedness < 0]] = True
    copied = np.flatnonzero(plain & mirrored & split)
    if split:
        mirrored &= ~plain
    else:
        mirrored = np.diff(dot(sums, sums).reshape(-1, 2))[twin, 0] > 0

    places = np.concatenate([2 * twin + mirrored, 2 * twin[copied] + 1])
    tangents = np.empty((len(places), 4), np.float32)
    tangents[:, :3], tangents[:, 3] = unit_rows(sums.T[places], _NOISE), 1 - 2 * (places & 1)
    missing = np.flatnonzero(~tangents[:, :3].any(1))
    tangents[missing] = any_tangents(normals[places[missing] // 2])

    if len(copied):
        renamed = np.arange(count, dtype=triangles.dtype)
        renamed[copied] = count + np.arange(len(copied))
        triangles = np.where(handedness[:, None] < 0, renamed[triangles], triangles)
    return tangents, triangles, copied


def _corner_tangents(
    positions: np.ndarray, normals: np.ndarray, uvs: np.ndarray, triangles: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each corner's weighted tangent, and each triangle's handedness: 0 where it says nothing about a tangent."""
    corners, normal, (u, v) = (at_corners(rows, triangles) for rows in (positions, normals, uvs))
    edges = corners[:, NEXT] - corners
    du, dv = u[NEXT] - u, v[NEXT] - v
    turn = np.sign(du[0] * dv[1] - du[1] * dv[0]) * edges.any(0).all(0)
    along_u = unit(edges[:, 0] * dv[1] - edges[:, 1] * dv[0]) * turn
    spans = angle(unit(flattened(edges, normal)), unit(flattened(-edges[:, PREVIOUS], normal)))
    # v runs down the image and the bitangent up it, so unmirrored UVs turn clockwise.
    return unit(flattened(along_u[:, None], normal), _NOISE) * spans, -turn


def any_tangents(normals: np.ndarray) -> np.ndarray:
    """Tangents for a surface without UVs: eastward round +Y as on a Sphere, and +X at the poles as on a Plane."""
    tangents = np.zeros((len(normals), 4), np.float32)
    tangents[:, 0], tangents[:, 2], tangents[:, 3] = normals[:, 2], -normals[:, 0], 1
    tangents[:, :3] = unit_rows(tangents[:, :3], 1e-4)  # on a level face, rounding must not choose the direction
    poles = ~tangents[:, :3].any(1)
    tangents[poles, :3] = unit(flattened(np.array([[1.0], [0], [0]]), columns(normals[poles]))).T
    return tangents


def repaired_tangents(given: np.ndarray, normals: np.ndarray, computed: Callable[[], np.ndarray]) -> np.ndarray:
    """`given` at length 1 with w = ±1. Those with no length, or along their normal, are taken from `computed()`."""
    directions = given[:, :3]
    if is_unit := are_unit(directions):
        is_unit = bool((np.abs(given[:, 3]) == 1).all())
    else:
        directions = unit_rows(directions)
    useless = ~directions.any(1) | (np.abs(np.einsum("ij,ij->i", directions, normals)) > 0.9999)
    if is_unit and not useless.any():
        return given
    tangents = np.column_stack([directions, np.where(given[:, 3] < 0, np.float32(-1), np.float32(1))])
    if useless.any():
        tangents[useless] = computed()[useless]
    return tangents
