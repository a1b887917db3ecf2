"""Twin faces whose two sides were cut into triangles differently, as a quad is along its other diagonal.

A patch is a set of triangles joined by edges that no other triangle has, and that bend little. The edges round a twin
face belong to its other side too, so each side is a patch.
"""

import numpy as np

from burnish.formats.corners import connected_groups
from burnish.geometry import face_normals
from burnish.geometry.twins import twin_triangles
from burnish.geometry.vectors import position_keys

Part = tuple[np.ndarray, np.ndarray]  # positions and triangles

_MOST_BEND = np.cos(np.radians(45))  # within a patch; a tetrahedron is not a quad with a twin
_ALWAYS_SEARCHED = 100_000  # triangles. A larger model without one exact twin is a scan, and would load much slower


def twin_faces(parts: list[Part]) -> list[np.ndarray]:
    """For each part, which triangles have a twin in any of the parts, or lie in a patch that has one."""
    exact = twin_triangles(parts)
    is_twin = np.concatenate(exact)
    if is_twin.all() or (len(is_twin) > _ALWAYS_SEARCHED and not is_twin.any()):
        return exact
    corners = np.concatenate([position_keys(positions)[triangles] for positions, triangles in parts])
    normals = np.concatenate([face_normals(*part) for part in parts])
    is_twin |= _in_twin_patch(corners, normals)
    return np.split(is_twin, np.cumsum([len(each) for each in exact])[:-1])


def _in_twin_patch(corners: np.ndarray, normals: np.ndarray) -> np.ndarray:
    """`corners` are T×3 hashes. Twin patches have the same vertices, and the same outline in opposite directions."""
    starts, ends = corners.ravel(), np.roll(corners, -1, axis=1).ravel()
    patch = _patches(starts + ends, normals)
    outlines = np.zeros(len(patch), np.uint64)
    np.add.at(
        outlines, patch.repeat(3), starts * (ends >> 32) - ends * (starts >> 32)
    )  # an edge and its reverse cancel
    is_candidate = (outlines != 0) & np.isin(-outlines, outlines[outlines != 0])
    chosen = is_candidate[patch]
    owners, vertices = np.unique([patch[chosen].repeat(3).astype(np.uint64), corners[chosen].ravel()], axis=1)
    sums = np.zeros(len(patch), np.uint64)
    np.add.at(sums, owners.astype(np.intp), vertices)
    return (is_candidate & np.isin(sums - outlines, (sums + outlines)[is_candidate]))[patch]


def _patches(edges: np.ndarray, normals: np.ndarray) -> np.ndarray:
    """For each triangle, the first of its patch. `edges` has three hashes for each, the same in both directions."""
    order = np.argsort(edges)
    is_repeat = np.pad(np.diff(edges[order]) == 0, 1)
    pairs = np.flatnonzero(is_repeat[1:-1] & ~is_repeat[:-2] & ~is_repeat[2:])
    here, there = order[pairs] // 3, order[pairs + 1] // 3
    is_gentle = np.einsum("ij,ij->i", normals[here], normals[there]) > _MOST_BEND
    return connected_groups(len(normals), here[is_gentle], there[is_gentle])
