"""Normals and tangents that follow a mesh's vertices from its rest pose.

This runs for every frame of an animation. What depends on the rest pose alone is worked out once, and the rest is
float32, with x, y, z on the first axis.
"""

import math

import numpy as np

from burnish.geometry.normals import CANCELLED, UP
from burnish.geometry.tangents import any_tangents
from burnish.geometry.vectors import cross, dot, first_equal, flattened, runs, unit

_NORMAL_STEPS = 256  # normals that agree to one part in this many count as the same, across a UV seam
_AT_ONCE = 4096


class Topology:
    """A mesh's triangles, and which vertices share a normal: `groups` names one vertex of its group for each.

    The triangles go in runs. Arrays for all of them at once would cost more to allocate than to fill.
    """

    def __init__(self, triangles: np.ndarray, groups: np.ndarray) -> None:
        self.groups = groups
        self.welded = bool((groups != np.arange(len(groups))).any())
        corners = (np.ascontiguousarray(triangles[run].T, np.intp) for run in runs(len(triangles), _AT_ONCE))
        self.runs = [(each, groups[each].ravel()) for each in corners]  # 3×T vertices, and their groups

    def smooth_normals(self, points: np.ndarray) -> np.ndarray:
        """As `normals.smooth_normals`, but over groups, 3×N, and zero where no face gives a direction."""
        sums = np.zeros_like(points)
        for corners, groups in self.runs:
            second, third = _edges(points, corners)
            faces = cross(second, third)
            per_area = 1 / np.maximum(np.sqrt(dot(faces, faces)), np.float32(1e-30))
            between = dot(second, third)
            angles = np.empty(corners.shape, np.float32)  # from their cotangents: arctan is twice as fast as arctan2
            angles[0] = np.pi / 2 - np.arctan(between * per_area)
            angles[1] = np.pi / 2 - np.arctan((dot(second, second) - between) * per_area)
            angles[2] = np.pi - angles[0] - angles[1]
            for total, component in zip(sums, faces * per_area, strict=True):
                np.add.at(total, groups, (angles * component).ravel())
        return unit(self.shared(sums), CANCELLED)

    def shared(self, sums: np.ndarray) -> np.ndarray:
        """Each vertex's group's sum."""
        return sums.take(self.groups, axis=1) if self.welded else sums


class SmoothNormals:
    """For a mesh that was given no normals: those that a new mesh with the same vertices would compute."""

    in_frame, edge, fallback = (1, 0, 0), (0, 0), UP  # as `CarriedNormals` would describe them

    def __init__(self, triangles: np.ndarray, count: int) -> None:
        self.topology = Topology(triangles, np.arange(count))

    def at(self, positions: np.ndarray) -> np.ndarray:
        normals = self.topology.smooth_normals(_scaled(positions))
        normals[:, ~normals.any(0)] = np.array(self.fallback)[:, None]
        return np.ascontiguousarray(normals.T)


class CarriedNormals:
    """Given normals, each fixed in a frame that turns with the surface: its smooth normal and one edge.

    Vertices with the same position and normal share a frame, so UV seams stay smooth and creases stay hard.
    """

    def __init__(self, positions: np.ndarray, triangles: np.ndarray, normals: np.ndarray) -> None:
        self.fallback = normals  # for vertices whose faces have collapsed
        self.topology = Topology(triangles, first_equal(positions, np.rint(normals * _NORMAL_STEPS)))
        points = _scaled(positions)
        faces = cross(*_edges(points, triangles.T))
        by_area = np.argsort(np.tile(dot(faces, faces), 3))
        largest = np.zeros(len(positions), np.intp)
        largest[self.topology.groups[triangles.T.ravel()[by_area]]] = by_area % len(triangles)  # the last write stays
        self.edge = np.ascontiguousarray(triangles[largest[self.topology.groups], :2].T, np.intp)
        self.in_frame = [dot(axis, normals.T) for axis in self._frames(points)]

    def _frames(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        normal = self.topology.smooth_normals(points)
        along = unit(cross(normal, *_edges(points, self.edge)))
        return normal, along, cross(normal, along)

    def at(self, positions: np.ndarray) -> np.ndarray:
        (a, b, c), (normal, along, across) = self.in_frame, self._frames(_scaled(positions))
        turned = unit(a * normal + b * along + c * across, CANCELLED)
        lost = ~turned.any(0)
        turned[:, lost] = self.fallback[lost].T
        return np.ascontiguousarray(turned.T)


def moving_normals(
    positions: np.ndarray, triangles: np.ndarray, normals: np.ndarray | None
) -> SmoothNormals | CarriedNormals:
    """What gives the normals of a mesh's deformations, from its rest pose and the normals that it was given."""
    return (
        SmoothNormals(triangles, len(positions)) if normals is None else CarriedNormals(positions, triangles, normals)
    )


class CarriedTangents:
    """Tangents as sums of the edges round their vertices, so that they stretch and shear as the texture does."""

    def __init__(self, positions: np.ndarray, triangles: np.ndarray, normals: np.ndarray, tangents: np.ndarray) -> None:
        self.handedness = tangents[:, 3]
        self.topology = Topology(triangles, first_equal(positions, np.rint(np.c_[normals, tangents] * _NORMAL_STEPS)))
        rest, points = tangents[:, :3].T, _scaled(positions).astype(np.float64)
        self.shares = []  # each corner's tangent in terms of its triangle's two edges, times the triangle's area
        for corners, _ in self.topology.runs:
            second, third = (edge[:, None] for edge in _edges(points, corners))
            face = unit(cross(second, third))
            duals = cross(third, face), cross(face, second)
            self.shares.append([dot(rest[:, corners], dual).astype(np.float32) for dual in duals])
        along = self._along(positions, normals.T)
        self.cosine, self.sine = dot(along, rest), dot(cross(normals.T, along), rest)

    def _along(self, positions: np.ndarray, normals: np.ndarray) -> np.ndarray:
        points = _scaled(positions)
        sums = np.zeros_like(points)
        for (corners, groups), (of_second, of_third) in zip(self.topology.runs, self.shares, strict=True):
            for total, second, third in zip(sums, *_edges(points, corners), strict=True):
                np.add.at(total, groups, (second * of_second + third * of_third).ravel())
        return unit(flattened(self.topology.shared(sums), normals))

    def at(self, positions: np.ndarray, normals: np.ndarray) -> np.ndarray:
        along = self._along(positions, normals.T)
        turned = unit(self.cosine * along + self.sine * cross(normals.T, along), CANCELLED)
        tangents = np.column_stack([*turned, self.handedness])
        if (lost := ~turned.any(0) | (np.abs(dot(turned, normals.T)) > 1e-3)).any():
            tangents[lost, :3] = any_tangents(normals[lost])[:, :3]
        return tangents


def _scaled(positions: np.ndarray) -> np.ndarray:
    """3×N, times a power of two that keeps float32 products in range."""
    exponent = math.frexp(np.abs(positions).max(initial=1e-37))[1]
    return np.multiply(positions.T, np.float32(2.0**-exponent), order="C")


def _edges(points: np.ndarray, corners: np.ndarray) -> list[np.ndarray]:
    """From the first of each primitive's corners to each of the others, 3×T."""
    first, *others = (points.take(corner, axis=1) for corner in corners)
    return [np.subtract(other, first, out=other) for other in others]
