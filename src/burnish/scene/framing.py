"""Cameras that see a whole scene, whatever its scale."""

import dataclasses
import math
from typing import Any

import numpy as np

from burnish.geometry import transform
from burnish.parameters import Parameter
from burnish.scene.camera import FOV, Camera, checked_size
from burnish.scene.scene import Scene

_MARGIN = 1.08
_COUNT = Parameter("count", "integer", 1, "", 0)
_ELEVATION = Parameter("elevation", "number", 15.0, "", -90, 90)
_AZIMUTH = Parameter("azimuth", "number", 30.0)
_DISTANCE = Parameter("distance", "number", None, "", 1e-30)


def direction_at(azimuth: float, elevation: float) -> np.ndarray:
    """The unit vector at degrees from +Z toward +X, and above the horizon."""
    turn, lift = math.radians(azimuth), math.radians(elevation)
    return np.array([math.sin(turn) * math.cos(lift), math.sin(lift), math.cos(turn) * math.cos(lift)])


def frame_scene(scene: Scene, size: Any = 512, *, fov: float = 40.0, target: Any = None) -> Camera:
    """A three-quarter view from as near as shows everything."""
    width, height = checked_size(size)
    center, radius = scene.bounding_sphere()
    target = center if target is None else np.asarray(target, float)
    back = direction_at(_AZIMUTH.default, _ELEVATION.default)
    axes = Camera.look_at(back, (0, 0, 0), fov).world_from_camera[:3, :3]
    half_height = math.tan(math.radians(fov) / 2) / _MARGIN
    distance = 0.0
    for points in scene.world_points():
        x, y, z = np.moveaxis((points - target) @ axes, -1, 0)
        distance = max(distance, (z + np.maximum(np.abs(x) * height / width, np.abs(y)) / half_height).max())
    return Camera.look_at(target + back * max(distance, radius * _MARGIN), target, fov)


def orbit(
    scene: Scene,
    count: int,
    *,
    elevation: float = 15.0,
    azimuth: float = 30.0,
    fov: float = 40.0,
    distance: float | None = None,
    size: Any = 512,
) -> list[Camera]:
    """`count` cameras evenly round the scene from `azimuth`. By default each shows all of it in a picture of `size`."""
    count, elevation, azimuth = _COUNT.check(count), _ELEVATION.check(elevation), _AZIMUTH.check(azimuth)
    center, radius = scene.bounding_sphere()
    width, height = checked_size(size)
    narrowest = math.atan(math.tan(math.radians(FOV.check(fov)) / 2) * min(1, width / height))
    fitted = radius / math.sin(narrowest) * 1.02
    reach = fitted if distance is None else _DISTANCE.check(distance)
    eyes = (center + reach * direction_at(azimuth + 360 * step / count, elevation) for step in range(count))
    return [Camera.look_at(eye, center, fov) for eye in eyes]


def turned(camera: Camera, scene: Scene, count: int) -> list[Camera]:
    """`camera`, carried in `count` even steps round the vertical axis through the scene's centre."""
    center = scene.bounds().mean(0)
    turns = (transform(center, (0, 360 * step / count, 0)) @ transform(-center) for step in range(count))
    return [dataclasses.replace(camera, world_from_camera=turn @ camera.world_from_camera) for turn in turns]
