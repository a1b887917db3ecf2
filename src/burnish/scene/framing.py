"""Cameras that see a whole scene, whatever its scale. Given several poses of a scene, they see all of them."""

import dataclasses
import math
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from burnish.errors import BurnishError
from burnish.geometry import transform
from burnish.parameters import Parameter
from burnish.scene.camera import FOV, Camera, checked_size
from burnish.scene.scene import Scene
from burnish.scene.subject import Subject

Framed = Scene | Iterable[Scene] | Subject

_MARGIN = 1.08
_COUNT = Parameter("count", "integer", 1, "", 0)
_ELEVATION = Parameter("elevation", "number", 15.0, "", -90, 90)
_AZIMUTH = Parameter("azimuth", "number", 30.0)
_DISTANCE = Parameter("distance", "number", None, "", 1e-30)


def direction_at(azimuth: float, elevation: float) -> np.ndarray:
    """The unit vector at degrees from +Z toward +X, and above the horizon."""
    turn, lift = math.radians(azimuth), math.radians(elevation)
    return np.array([math.sin(turn) * math.cos(lift), math.sin(lift), math.cos(turn) * math.cos(lift)])


def frame_scene(scene: Framed, size: Any = 512, *, fov: float = 40.0, target: Any = None) -> Camera:
    """A three-quarter view from as near as shows everything."""
    subject = _subject(scene)
    center, radius = subject.bounding_sphere()
    target = center if target is None else np.asarray(target, float)
    back = direction_at(_AZIMUTH.default, _ELEVATION.default)
    distance = _nearest(subject, Camera.look_at(back, (0, 0, 0), fov), target, size)
    return Camera.look_at(target + back * max(distance, radius * _MARGIN), target, fov)


def tightened(camera: Camera, scene: Framed, size: Any = 512, *, target: Any = None) -> Camera:
    """`camera`, looking the same way at `target` (the scene's centre), as near as shows everything.

    An orthographic camera gets the least height that does so.
    """
    subject = _subject(scene)
    center, radius = subject.bounding_sphere()
    target = center if target is None else np.asarray(target, float)
    pose, height = np.array(camera.world_from_camera), camera.height
    if height is None:
        distance = _nearest(subject, camera, target, size) or radius
    else:
        reach = max((across.max() for across, _ in _seen_from(subject, camera, target, size)), default=0.0)
        distance, height = 2 * radius + float(np.linalg.norm(target - center)), 2 * _MARGIN * (reach or radius)
    pose[:3, 3] = target + pose[:3, 2] * distance
    return dataclasses.replace(camera, world_from_camera=pose, height=height)


def orbit(
    scene: Framed,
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
    center, radius = _subject(scene).bounding_sphere()
    width, height = checked_size(size)
    narrowest = math.atan(math.tan(math.radians(FOV.check(fov)) / 2) * min(1, width / height))
    fitted = radius / math.sin(narrowest) * 1.02
    reach = fitted if distance is None else _DISTANCE.check(distance)
    eyes = (center + reach * direction_at(azimuth + 360 * step / count, elevation) for step in range(count))
    return [Camera.look_at(eye, center, fov) for eye in eyes]


def turned(camera: Camera, scene: Framed, count: int) -> list[Camera]:
    """`camera`, carried in `count` even steps round the vertical axis through the scene's centre."""
    center = _subject(scene).bounds().mean(0)
    turns = (transform(center, (0, 360 * step / count, 0)) @ transform(-center) for step in range(count))
    return [dataclasses.replace(camera, world_from_camera=turn @ camera.world_from_camera) for turn in turns]


def _subject(scene: Framed) -> Subject:
    return scene if isinstance(scene, Subject) else Subject(scene)


def _nearest(subject: Subject, camera: Camera, target: np.ndarray, size: Any) -> float:
    """The least distance from `target` at which a camera turned as this one is sees everything."""
    if camera.fov is None:
        raise BurnishError("tight framing needs a camera with a `fov` or a `height`, not one with intrinsics")
    half_height = math.tan(math.radians(camera.fov) / 2) / _MARGIN
    # The second term keeps a vertex on the camera's axis from touching the lens.
    distances = (
        max((toward + across / half_height).max(), toward.max() * _MARGIN)
        for across, toward in _seen_from(subject, camera, target, size)
    )
    return float(max(distances, default=0.0))


def _seen_from(
    subject: Subject, camera: Camera, target: np.ndarray, size: Any
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """For each vertex, the half height of the picture that would hold it, and how far it is in front of `target`."""
    width, height = checked_size(size)
    for points in subject.world_points():
        x, y, z = camera.world_from_camera[:3, :3].T @ (points - target[:, None])
        yield np.maximum(np.abs(x) * height / width, np.abs(y)), z
