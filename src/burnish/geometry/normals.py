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
    runs,
    unit,
    unit_rows,
)

UP = (0, 1, 0)  # for a vertex that no face gives a direction
CANCELLED = 1e-6  # a sum of angles this short is what rounding leaves of two faces back to back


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
