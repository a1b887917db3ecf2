"""Read the cameras of a transforms.json, as nerfstudio, instant-ngp or the original NeRF write it."""

import json
import math
from typing import Any

import numpy as np

from burnish.errors import BurnishError, unknown
from burnish.files import PathLike, read_text
from burnish.parameters import Parameter
from burnish.scene.arrays import finite_array
from burnish.scene.camera import Camera, checked_size

_DISTORTIONS = ("k1", "k2", "k3", "k4", "p1", "p2")
_PINHOLE_MODELS = ("OPENCV", "PINHOLE", "SIMPLE_PINHOLE", "RADIAL", "SIMPLE_RADIAL")


def read_poses(path: PathLike, size: tuple[int, int], fov: float) -> list[Camera]:
    """One camera for each frame. `size` and `fov` stand in for what the file leaves out."""
    try:
        content = json.loads(read_text(path))
    except (ValueError, RecursionError) as error:
        raise BurnishError(f"{path} is not JSON: {error}") from None
    frames = content.get("frames") if isinstance(content, dict) else None
    if not frames or not isinstance(frames, list) or not all(isinstance(frame, dict) for frame in frames):
        raise BurnishError(f'{path} needs "frames": a list of objects, each with a "transform_matrix"')
    cameras = []
    for index, frame in enumerate(frames):
        try:
            cameras.append(_camera(content | frame, size, fov))
        except BurnishError as error:
            raise BurnishError(f"{path}, frame {index}: {error}") from None
    return cameras


def _camera(fields: dict[str, Any], size: tuple[int, int], fov: float) -> Camera:
    def number(key: str, default: float, *bounds: float) -> float:
        return Parameter(key, "number", default, "", *bounds).check(fields.get(key, default))  # type: ignore[arg-type]

    def focal(axis: str, side: int) -> float:
        angle = number(f"camera_angle_{axis}", 0, 0, math.pi)
        return number(f"fl_{axis}", side / 2 / math.tan(angle / 2) if angle else 0, 0)

    if (model := str(fields.get("camera_model") or "PINHOLE").strip().upper()) not in _PINHOLE_MODELS:
        raise unknown("camera_model", model, _PINHOLE_MODELS)
    if distorted := [key for key in _DISTORTIONS if number(key, 0)]:
        raise BurnishError(f"only pinhole cameras can be rendered: set {', '.join(distorted)} to 0")
    if "transform_matrix" not in fields:
        raise BurnishError("it has no transform_matrix")
    pose = np.eye(4)
    given = finite_array("transform_matrix", fields["transform_matrix"], (4, 4), (3, 4))
    pose[: len(given)] = given
    width, height = checked_size((fields.get("w", size[0]), fields.get("h", size[1])))
    across, down = focal("x", width), focal("y", height)
    across = across or down or height / 2 / math.tan(math.radians(fov) / 2)
    k = [[across, 0, number("cx", width / 2)], [0, down or across, number("cy", height / 2)], [0, 0, 1]]
    return Camera(pose, k=np.array(k), size=(width, height))
