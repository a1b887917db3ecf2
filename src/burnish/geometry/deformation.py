"""Normals and tangents that follow a mesh's vertices from its rest pose.

This runs for every frame of an animation. What depends on the rest pose alone is worked out once, and the rest is
float32, with x, y, z on the first axis.
"""

import numpy as np

from burnish.geometry.normals import CANCELLED, UP
from burnish.geometry.tangents import any_tangents
from burnish.geometry.vectors import cross, dot, first_equal, flattened, unit

_NORMAL_STEPS = 256  # normals that agree to one part in this many count as the same, across a UV seam


class Topology:
    """A mesh's triangles, and which vertices share a normal: `groups` names one vertex of its group for each."""

    def __init__(self, triangles: np.ndarray, groups: np.ndarray) -> None:
        self.corners = np.ascontiguousarray(triangles.T, np.intp)  # 3×T
        self.groups = groups
        self.welded = bool((groups != np.arange(len(groups))).any())
        self.corner_groups = groups[self.corners].ravel()

    def edges(self, positions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """From each triangle's first corner to its second and to its third, 3×T each, at a scale near 1."""
        largest = float(np.abs(positions).max(initial=1e-37))
        points = np.ldexp(positions.T, -np.frexp(largest)[1], order="C")  # so that float32 products stay in range
        first, second, third = (points.take(corner, axis=1) for corner in self.corners)
        return second - first, third - first

    def smooth_normals(self, to_second: np.ndarray, to_third: np.ndarray) -> np.ndarray:
        """As `normals.smooth_normals`, but over groups, 3×N, and zero where no face gives a direction."""
        faces = cross(to_second, to_third)
        area, between = np.sqrt(dot(faces, faces)), dot(to_second, to_third)
        weights = np.empty(self.corners.shape, np.float32)
        np.arctan2(area, between, out=weights[0])
        np.arctan2(area, dot(to_second, to_second) - between, out=weights[1])
        weights[2] = np.pi - weights[0] - weights[1]
        weights /= np.maximum(area, np.float32(1e-30))
        sums = _summed(faces[:, None] * weights, self.corner_groups, len(self.groups))
        return unit(sums.take(self.groups, axis=1) if self.welded else sums, CANCELLED)


class SmoothNormals:
    """For a mesh that was given no normals: those that a new mesh with the same vertices would compute."""

    def __init__(self, triangles: np.ndarray, count: int) -> None:
        self.topology = Topology(triangles, np.arange(count))

    def at(self, positions: np.ndarray) -> np.ndarray:
        normals = self.topology.smooth_normals(*self.topology.edges(positions))
        normals[:, ~normals.any(0)] = np.array(UP)[:, None]
        return np.ascontiguousarray(normals.T)


class CarriedNormals:
    """Given normals, each fixed in a frame that turns with the surface: its smooth normal and one edge.

    Vertices with the same position and normal share a frame, so UV seams stay smooth and creases stay hard.
    """

    def __init__(self, positions: np.ndarray, triangles: np.ndarray, normals: np.ndarray) -> None:
        self.rest = normals
        self.topology = Topology(triangles, first_equal(positions, np.rint(normals * _NORMAL_STEPS)))
        edges = self.topology.edges(positions)
        faces = cross(*edges)
        by_area = np.argsort(np.tile(dot(faces, faces), 3))
        largest = np.zeros(len(positions), np.intp)
        largest[self.topology.corner_groups[by_area]] = by_area % len(triangles)  # the last write stays
        self.face = largest[self.topology.groups]
        self.in_frame = [dot(axis, normals.T) for axis in self._frames(edges)]

    def _frames(self, edges: tuple[np.ndarray, np.ndarray]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        normal = self.topology.smooth_normals(*edges)
        along = unit(cross(normal, edges[0].take(self.face, axis=1)))
        return normal, along, cross(normal, along)

    def at(self, positions: np.ndarray) -> np.ndarray:
        (a, b, c), (normal, along, across) = self.in_frame, self._frames(self.topology.edges(positions))
        turned = unit(a * normal + b * along + c * across, CANCELLED)
        lost = ~turned.any(0)
        turned[:, lost] = self.rest[lost].T
        return np.ascontiguousarray(turned.T)


class CarriedTangents:
    """Tangents as sums of the edges round their vertices, so that they stretch and shear as the texture does."""

    def __init__(self, positions: np.ndarray, triangles: np.ndarray, normals: np.ndarray, tangents: np.ndarray) -> None:
        self.handedness = tangents[:, 3]
        self.topology = Topology(triangles, first_equal(positions, np.rint(np.c_[normals, tangents] * _NORMAL_STEPS)))
        rest = tangents[:, :3].T
        second, third = (edge.astype(np.float64)[:, None] for edge in self.topology.edges(positions))
        face, at_corners = unit(cross(second, third)), rest[:, self.topology.corners]
        # Each corner's tangent in terms of its triangle's two edges, times the triangle's area.
        self.shares = [np.float32(dot(at_corners, dual)) for dual in (cross(third, face), cross(face, second))]
        along = self._along(positions, normals.T)
        self.cosine, self.sine = dot(along, rest), dot(cross(normals.T, along), rest)

    def _along(self, positions: np.ndarray, normals: np.ndarray) -> np.ndarray:
        second, third = self.topology.edges(positions)
        corners = second[:, None] * self.shares[0] + third[:, None] * self.shares[1]
        sums = _summed(corners, self.topology.corner_groups, len(positions))
        return unit(flattened(sums.take(self.topology.groups, axis=1), normals))

    def at(self, positions: np.ndarray, normals: np.ndarray) -> np.ndarray:
        along = self._along(positions, normals.T)
        turned = unit(self.cosine * along + self.sine * cross(normals.T, along), CANCELLED)
        tangents = np.column_stack([*turned, self.handedness])
        if (lost := ~turned.any(0) | (np.abs(dot(turned, normals.T)) > 1e-3)).any():
            tangents[lost, :3] = any_tangents(normals[lost])[:, :3]
        return tangents


def _summed(at_corners: np.ndarray, places: np.ndarray, count: int) -> np.ndarray:
    sums = np.zeros((3, count), np.float32)
    for total, component in zip(sums, at_corners, strict=True):
        np.add.at(total, places, component.ravel())
    return sums
