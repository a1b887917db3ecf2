"""BOP's models: rigid meshes in millimetres, with Z up and the origin at the centre of their box."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import product

import numpy as np

from burnish.dataset.conventions import Z_UP_FROM_Y_UP
from burnish.dataset.layouts.meshes import Piece, diameter, merged
from burnish.dataset.layouts.ply import encode_ply
from burnish.errors import BurnishError
from burnish.scene import Material, Mesh, SceneObject
from burnish.scene.placing import rigid

MILLIMETRES = 1000.0

_TOLERANCE = 1e-5  # of a model's size, for poses that were rounded to float32
_VERTEX = np.dtype([("position", "<f4", 3), ("normal", "<f4", 3), ("color", "u1", 3)])  # as `RigidModel` writes it


def take_apart(members: Sequence[SceneObject], is_upright: bool) -> tuple[np.ndarray, list[Piece]]:
    """An instance's rigid pose in the world, and its pieces in that frame, which keep any scale or mirroring."""
    first = members[0]
    pose = np.eye(4) if is_upright else rigid((first.group or first).transform)
    pose[:3, 3] = first.transform[:3, 3]
    inverse = np.linalg.inv(pose)
    return pose, [(item.mesh, item.material, inverse @ item.transform) for item in members]


class RigidModel:
    def __init__(self, pieces: Sequence[Piece]) -> None:
        self._meshes, self._transforms = [piece[0] for piece in pieces], np.array([piece[2] for piece in pieces])
        self._slack = _TOLERANCE * np.abs(self._transforms[:, :3]).max()
        mesh = merged((mesh, material, Z_UP_FROM_Y_UP @ transform) for mesh, material, transform in pieces)
        if not len(mesh.positions):
            raise BurnishError("an object has no vertices, so it can be no BOP model")
        center = (mesh.positions.min(0) + mesh.positions.max(0)) / 2
        self.object_from_model = np.eye(4)
        self.object_from_model[:3, 3] = center
        self.object_from_model = Z_UP_FROM_Y_UP.T @ self.object_from_model
        self.points = mesh.positions - center  # in scene units, as are the corners of their box
        self.corners = np.array(list(product((-1, 1), repeat=3))) * self.points.max(0)
        points = self.points * MILLIMETRES
        self.ply = encode_ply(points, mesh.triangles, normals=mesh.normals, colors=mesh.colors)
        names = (f"{kind}_{axis}" for kind in ("min", "size") for axis in "xyz")
        numbers = (*points.min(0).tolist(), *np.ptp(points, axis=0).tolist())
        self.info = {"diameter": diameter(points), **dict(zip(names, numbers, strict=True))}

    def fits(self, pieces: Sequence[Piece]) -> bool:
        return len(pieces) == len(self._meshes) and all(
            (mesh is own or np.array_equal(mesh.positions, own.positions))
            and np.abs(transform - own_transform).max() <= self._slack
            for (mesh, _, transform), own, own_transform in zip(pieces, self._meshes, self._transforms, strict=True)
        )


def rigid_model(pieces: Sequence[Piece], is_kept: bool) -> RigidModel:
    """`is_kept` for the models of a random patch, which its next part will need again."""
    if not is_kept:
        return RigidModel(pieces)
    meshes, materials, transforms = zip(*pieces, strict=True)
    return _kept_model(meshes, materials, (np.round(transforms, 10) + 0.0).tobytes())  # the same for every pose


@lru_cache(256)
def _kept_model(meshes: tuple[Mesh, ...], materials: tuple[Material, ...], transforms: bytes) -> RigidModel:
    return RigidModel(list(zip(meshes, materials, np.frombuffer(transforms).reshape(-1, 4, 4), strict=True)))


def is_same_model(first: bytes, second: bytes) -> bool:
    """Whether two PLY files have the same vertices, apart from rounding. Burnish wrote the first."""
    header = first[: first.index(b"end_header\n") + len(b"end_header\n")]
    if len(first) != len(second) or not second.startswith(header):
        return False
    count = int(header.partition(b"element vertex")[2].split()[0])
    ours, theirs = (np.frombuffer(data, _VERTEX, count, len(header))["position"] for data in (first, second))
    return bool(np.abs(ours - theirs).max() <= 10 * _TOLERANCE * np.abs(ours).max())
