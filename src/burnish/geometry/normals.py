"""Vertex and face normals."""

import numpy as np

from burnish.geometry.vectors import (
    NEXT,
    PREVIOUS,
    add_at,
    angle,
    are_unit,
    at_corners,
    cross,
    dot,
    runs,
    unit,
    unit_rows,
)

UP = (0, 1, 0)  # for a vertex that no face gives a direction
CANCELLED = 1e-6  # a sum of angles this short is what rounding leaves of two faces back to back
_SAMPLE = 512  # faces enough to tell whether a part of a mesh is inside out


def face_normals(positions: np.ndarray, triangles: np.ndarray) -> np.ndarray:
    """One unit normal for each triangle, or zero where it has no area."""
    normals = np.empty((len(triangles), 3), np.float32)
    for run in runs(len(triangles)):
        corners = at_corners(positions, triangles[run])
        normals[run] = unit(cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])).T
    return normals


def smooth_normals(positions: np.ndarray, triangles: np.ndarray) -> np.ndarray:
    """The mean of the faces round each vertex, weighted by their angles there, so triangulation does not show."""
    sums = np.zeros((3, len(positions)), np.float32)
    for run in runs(len(triangles)):
        corners = at_corners(positions, triangles[run])
        edges = corners[:, NEXT] - corners
        faces = unit(cross(edges[:, 0], edges[:, 1]))
        edges = unit(edges)
        add_at(sums, triangles[run].T, faces[:, None] * angle(edges, -edges[:, PREVIOUS]))
    normals = unit_rows(sums.T, CANCELLED)
    normals[~normals.any(1)] = UP
    return normals


def repaired_normals(given: np.ndarray, positions: np.ndarray, triangles: np.ndarray) -> np.ndarray:
    """`given` at length 1, with smooth normals in the place of those that have no length."""
    if are_unit(given):
        return given
    normals = unit_rows(given)
    if (missing := ~normals.any(1)).any():
        normals[missing] = smooth_normals(positions, triangles)[missing]
    return normals


def along_winding(normals: np.ndarray, positions: np.ndarray, triangles: np.ndarray) -> np.ndarray:
    """Unit `normals`, negated where they oppose their faces, as after marching cubes or a mirrored export.

    Normals that do not follow the surface at all, such as those bent by hand on foliage, are left as they are.
    """
    sample = _cosines(normals, positions, triangles[:: len(triangles) // _SAMPLE + 1])
    if not (sample < -0.5).all(0).any() or (np.abs(sample[sample != 0]) > 0.5).mean() < 0.8:
        return normals
    votes = np.zeros(len(normals))
    for run in runs(len(triangles)):
        np.add.at(votes, triangles[run].T.ravel(), _cosines(normals, positions, triangles[run]).ravel())
    return np.where(votes[:, None] < -0.25, -normals, normals)


def _cosines(normals: np.ndarray, positions: np.ndarray, triangles: np.ndarray) -> np.ndarray:
    """Between each corner's normal and its face's, 3×T."""
    return dot(at_corners(normals, triangles), face_normals(positions, triangles).T[:, None])
