"""Morph targets and linear blend skinning, on the host so that framing, shadows and every pass see the posed shape."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from burnish.geometry.vectors import cross

Arrays = dict[str, np.ndarray]  # Mesh's arguments by name, with a row for each vertex

_MOST_DENSE_WEIGHTS = 1 << 21  # up to this many, one matrix product beats looking up each vertex's joints
_VERTICES_AT_ONCE = 1 << 14
_SPARSE_SHARE = 0.1
_FLAT = 1e-12  # a matrix whose determinant is under this share of its size cubed has no inverse worth using
_MIRROR = np.diag([-1.0, 1, 1, 1])


class Target(NamedTuple):
    """What one morph target adds to one array."""

    number: int
    name: str
    rows: Any
    offsets: np.ndarray

    @classmethod
    def of(cls, number: int, name: str, offsets: np.ndarray) -> "Target":
        """A face's targets each move few of its vertices, and only those are kept."""
        rows = np.flatnonzero(offsets.any(axis=1))
        is_sparse = len(rows) < _SPARSE_SHARE * len(offsets)
        return cls(number, name, rows, offsets[rows]) if is_sparse else cls(number, name, slice(None), offsets.copy())


class Influences:
    """Each vertex's joints and their weights, which sum to 1: N×4, N×8, and so on."""

    def __init__(self, joints: np.ndarray, weights: np.ndarray) -> None:
        totals = np.bincount(joints.ravel(), weights.ravel())
        self.used = np.unique(joints)
        self.totals = totals[self.used]
        self.main = int(self.totals.argmax())  # among `used`
        self._joints, self._weights = self.used.searchsorted(joints).astype(np.int32), weights
        self._dense: np.ndarray | None = None
        if len(self.used) * len(joints) <= _MOST_DENSE_WEIGHTS:
            self._dense = np.zeros((len(self.used), len(joints)), np.float32)
            for column in range(joints.shape[1]):
                self._dense[self._joints[:, column], np.arange(len(joints))] += weights[:, column]

    def blended(self, matrices: np.ndarray, rows: slice) -> np.ndarray:
        """From J×12 numbers to 12×N."""
        if self._dense is not None:
            return matrices.T @ self._dense[:, rows]
        return (self._weights[rows, None] @ matrices.take(self._joints[rows], axis=0))[:, 0].T.copy()


class Deformed(NamedTuple):
    arrays: Arrays
    frame: np.ndarray | None  # from the space of `arrays` to the model's, if they differ
    is_mirrored: bool


@dataclass(eq=False)
class Deformer:
    """A primitive's vertices as they are stored, with all that can move them."""

    arrays: Arrays
    targets: list[Target]
    influences: Influences | None
    # A volume's thickness is in the mesh's own units, so a skin's scale must reach the renderer as a transform.
    keeps_units: bool = False

    def at(self, weights: np.ndarray, joints: np.ndarray | None, is_mirrored: bool | None = None) -> Deformed:
        """The arrays for these morph weights and J×4×4 joint matrices.

        A mesh's winding is fixed, so a caller can ask for one handedness; `frame` then mirrors where it must.
        """
        arrays = self._morphed(weights.tolist())
        if self.influences is None or joints is None:
            return Deformed(arrays, None, False)
        joints, frame = joints.take(self.influences.used, axis=0), None
        if self.keeps_units and _has_inverse(joints[self.influences.main]):
            frame = joints[self.influences.main]
            joints = np.linalg.inv(frame) @ joints
        mirrors = bool(np.sign(np.linalg.det(joints)) @ self.influences.totals < 0)
        if is_mirrored is not None and mirrors != is_mirrored:
            joints, frame, mirrors = _MIRROR @ joints, _MIRROR if frame is None else frame @ _MIRROR, is_mirrored
        return Deformed(arrays | _skinned(arrays, self.influences, joints), frame, mirrors)

    def _morphed(self, weights: list[float]) -> Arrays:
        changed: Arrays = {}
        for number, name, rows, offsets in self.targets:
            if weights[number]:
                if name not in changed:
                    changed[name] = self.arrays[name].copy()
                changed[name][rows, : offsets.shape[1]] += np.float32(weights[number]) * offsets
        return self.arrays | changed


def _has_inverse(matrix: np.ndarray) -> bool:
    return bool(abs(np.linalg.det(matrix)) > _FLAT * np.abs(matrix[:3, :3]).max() ** 3)


def _skinned(arrays: Arrays, influences: Influences, joints: np.ndarray) -> Arrays:
    center = joints[influences.main, :3, 3]  # taken out, so that float32 serves far from the origin too
    columns = joints[:, :3].transpose(0, 2, 1).astype(np.float32, order="C")
    columns[:, 3] = joints[:, :3, 3] - center
    count = len(arrays["positions"])
    posed = {name: np.empty_like(arrays[name]) for name in ("normals", "tangents") if name in arrays}
    positions = np.empty((count, 3))
    for start in range(0, count, _VERTICES_AT_ONCE):
        rows = slice(start, start + _VERTICES_AT_ONCE)
        blended = influences.blended(columns.reshape(-1, 12), rows).reshape(4, 3, -1)  # column, row, vertex
        np.add(_times(blended, arrays["positions"][rows]) + blended[3], center[:, None], out=positions[rows].T)
        if posed:
            _turn(blended[:3], {name: (arrays[name][rows], array[rows]) for name, array in posed.items()})
    return posed | {"positions": positions}


def _times(columns: Any, vectors: np.ndarray) -> np.ndarray:
    """Each of N×3 vectors times its own matrix, as 3×N."""
    x, y, z = vectors.T[:3].copy()
    return columns[0] * x + columns[1] * y + columns[2] * z


def _turn(columns: np.ndarray, directions: dict[str, tuple[np.ndarray, np.ndarray]]) -> None:
    """Turn normals and tangents, from the first of each pair of arrays into the second."""
    size = np.abs(columns).max(axis=(0, 1))
    columns = columns / size  # so that products neither overflow nor vanish, at any scale
    if not size.all():  # a joint scaled to nothing, which is how parts are hidden
        columns[:, :, size == 0] = np.eye(3)[..., None]
    cofactors = [cross(columns[(axis + 1) % 3], columns[(axis + 2) % 3]) for axis in range(3)]
    signs = np.where((columns[0] * cofactors[0]).sum(0) < 0, np.float32(-1), np.float32(1))
    for name, (given, turned) in directions.items():
        if name == "normals":
            turned[:] = (_times(cofactors, given) * signs).T
        else:
            turned[:, :3], turned[:, 3] = _times(columns, given).T, given[:, 3] * signs
