"""How much work a scene is, and a lighter sketch of one that is too much to draw while things move."""

import dataclasses
from collections import Counter
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from burnish.scene import Camera, Mesh, Scene

# Costs are in triangles drawn by a CPU. A heavy scene takes it more than a second for each picture.
_HEAVY = 3_000_000
_SKETCH = 150_000
_COST_OF_AN_OBJECT = 100  # spent on the host, whatever the device
_GPU_SPEED = 50
_FEWEST_SKETCHED = 32  # so that a model of a few large parts keeps them all


class SceneCost(NamedTuple):
    objects: int
    triangles: int
    total: float

    @property
    def is_heavy(self) -> bool:
        return self.total > _HEAVY


class CostModel:
    """Estimates for one device, and remembers the latest scenes, which are never changed."""

    def __init__(self, is_cpu: bool) -> None:
        self._speed = 1 if is_cpu else _GPU_SPEED
        self.estimate = lru_cache(2)(self._estimate)
        self._places = lru_cache(1)(_places)
        self._thinned = lru_cache(_FEWEST_SKETCHED)(_thinned)

    def _estimate(self, scene: Scene) -> SceneCost:
        uses = Counter(item.mesh for item in scene.objects)
        triangles = sum(len(mesh.indices) * count for mesh, count in uses.items())
        return SceneCost(
            len(scene.objects), triangles, triangles / self._speed + _COST_OF_AN_OBJECT * len(scene.objects)
        )

    def sketch(self, scene: Scene, camera: Camera | None = None) -> Scene:
        """The scene itself unless it is heavy, and otherwise some of its objects, or some of their triangles."""
        cost = self.estimate(scene)
        if not cost.is_heavy:
            return scene
        # At random, because every nth object of a grid may lie in one row; but first those that the camera faces.
        order = np.random.default_rng(0).permutation(cost.objects)
        if camera:
            order = order[np.argsort(~_is_faced(self._places(scene), camera)[order], kind="stable")]
        count = max(_FEWEST_SKETCHED, int(cost.objects * _SKETCH / cost.total))
        objects = [scene.objects[index].alone() for index in np.sort(order[:count])]
        step = round(sum(len(item.mesh.indices) for item in objects) / self._speed / _SKETCH)
        if step > 1:
            for item in objects:
                item.mesh = self._thinned(item.mesh, step)
        return dataclasses.replace(scene, objects=objects)


def _places(scene: Scene) -> np.ndarray:
    return np.array([item.transform for item in scene.objects])[:, :3, 3]


def _is_faced(places: np.ndarray, camera: Camera) -> np.ndarray:
    """Whether each lies within a square picture that is a little larger than the camera's is high."""
    x, y, z = ((places - camera.eye) @ camera.world_from_camera[:3, :3]).T
    reach = 0.75 / camera.intrinsics(1)[1, 1] * (1 if camera.is_orthographic else -z)
    return np.maximum(np.abs(x), np.abs(y)) < reach


def _thinned(mesh: Mesh, step: int) -> Mesh:
    """Every nth triangle, and only the vertices that those use."""
    corners = mesh.indices[::step].ravel()
    kept = {name: values[corners] for name in ("uvs", "colors") if (values := getattr(mesh, name)) is not None}
    return Mesh(mesh.positions[corners], np.arange(len(corners)).reshape(-1, 3), **kept)
