"""What a camera should take in: the shown objects of one or many poses, without specks far from the rest."""

import warnings
from collections.abc import Iterable, Iterator
from weakref import WeakKeyDictionary

import numpy as np

from burnish.errors import BurnishError, BurnishWarning
from burnish.geometry.specks import body_vertices, far_specks
from burnish.scene.mesh import Mesh
from burnish.scene.scene import Scene, SceneObject

_SPOILT = 3  # specks are framed after all, unless they make the whole this many times as large
_POINTS_AT_ONCE = 1 << 20

_bodies: WeakKeyDictionary[Mesh, np.ndarray | None] = WeakKeyDictionary()

Placed = tuple[np.ndarray, np.ndarray]  # N×3 points, and the K×3×4 matrices that put copies of them in the world


class Subject:
    """Each of `poses` is captured as it is yielded, so a generator may pose one scene again and again."""

    def __init__(self, poses: Scene | Iterable[Scene]) -> None:
        meshes = _shown(poses)
        self._parts = [(mesh.offsets, matrices) for mesh, matrices in meshes.items()]
        if not self._parts:
            return
        whole = _size(boxes := [_boxes(*part) for part in self._parts])
        parts = [
            # A mesh that is small beside the whole cannot be what makes it large.
            (_body(mesh) if np.ptp(box, axis=0).max() * _SPOILT * 2 > whole else mesh.offsets, matrices)
            for (mesh, matrices), box in zip(meshes.items(), boxes, strict=True)
        ]
        boxes = [
            box if new[0] is old[0] else _boxes(*new) for box, new, old in zip(boxes, parts, self._parts, strict=True)
        ]
        low, high = np.concatenate(boxes, axis=1)
        is_kept = ~far_specks(low, high, ((high - low) ** 2).sum(1))
        if 0 < _size([np.array([low[is_kept], high[is_kept]])]) * _SPOILT < whole:
            kept = np.split(is_kept, np.cumsum([len(matrices) for _, matrices in parts])[:-1])
            self._parts = [(points, matrices[each]) for (points, matrices), each in zip(parts, kept, strict=True)]
            message = (
                "specks lie far from the rest of the scene, and are left out of the framing; a camera can show them"
            )
            warnings.warn(message, BurnishWarning, stacklevel=3)

    def world_points(self) -> Iterator[np.ndarray]:
        """Its vertices, as 3×N arrays of bounded size."""
        for points, matrices in self._parts:
            step = max(1, _POINTS_AT_ONCE // len(points))
            for start in range(0, len(matrices), step):
                some = matrices[start : start + step].swapaxes(0, 1)
                for first in range(0, len(points), _POINTS_AT_ONCE):
                    yield (some[..., :3] @ points[first : first + _POINTS_AT_ONCE].T + some[..., 3:]).reshape(3, -1)

    def bounds(self) -> np.ndarray:
        """The lowest and highest corners of its box, 2×3. Zero if nothing is shown."""
        corners = [(points.min(1), points.max(1)) for points in self.world_points()]
        return np.array([np.min(corners, (0, 1)), np.max(corners, (0, 1))]) if corners else np.zeros((2, 3))

    def bounding_sphere(self) -> tuple[np.ndarray, float]:
        """The centre of `bounds`, and the distance from it to the farthest vertex (1 if there is none)."""
        center = self.bounds().mean(0)
        reach = max((((points - center[:, None]) ** 2).sum(0).max() for points in self.world_points()), default=0.0)
        return center, float(np.sqrt(reach)) or 1.0


def _shown(poses: Scene | Iterable[Scene]) -> dict[Mesh, np.ndarray]:
    """The matrices that place each mesh's `offsets`."""
    transforms: dict[Mesh, list[np.ndarray]] = {}
    for scene in poses if isinstance(poses, Iterable) else [poses]:
        if not isinstance(scene, Scene):
            raise BurnishError(f"only a Scene, or several, can be framed, not {scene!r:.60}")
        scene.check_limits()
        for item in filter(_is_seen, scene.objects):
            transforms.setdefault(item.mesh, []).append(item.transform)
    matrices = {mesh: np.array(each)[:, :3] for mesh, each in transforms.items()}
    for mesh, each in matrices.items():
        each[..., 3] += each[..., :3] @ mesh.origin
    return matrices


def _is_seen(item: SceneObject) -> bool:
    return item.shown and len(item.mesh.indices) > 0


def _body(mesh: Mesh) -> np.ndarray:
    if mesh not in _bodies:
        _bodies[mesh] = body_vertices(mesh.offsets, mesh.indices)
    return mesh.offsets if (rows := _bodies[mesh]) is None else mesh.offsets[rows]


def _boxes(points: np.ndarray, matrices: np.ndarray) -> np.ndarray:
    """The low and high corners of a box round each copy, 2×K×3."""
    columns = np.ascontiguousarray(points.T)
    low, high = columns.min(1).astype(np.float64), columns.max(1)
    center, reach = (
        matrices[..., :3] @ (low + high) / 2 + matrices[..., 3],
        np.abs(matrices[..., :3]) @ (high - low) / 2,
    )
    return np.array([center - reach, center + reach])


def _size(boxes: list[np.ndarray]) -> float:
    return float(np.ptp(np.concatenate(boxes, axis=1), axis=(0, 1)).max())
