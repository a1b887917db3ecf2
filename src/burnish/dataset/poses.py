"""Read the cameras of a transforms.json, as nerfstudio, instant-ngp or the original NeRF write it."""

import json
import math
from typing import Any

import numpy as np

from burnish.dataset.lenses import FISHEYE_ORDER, OPENCV_ORDER
from burnish.errors import BurnishError, unknown
from burnish.files import PathLike, read_text
from burnish.parameters import Parameter
from burnish.scene.arrays import finite_array
from burnish.scene.camera import Camera, checked_size

_NERFSTUDIO_ORDER = ("k1", "k2", "k3", "k4", "p1", "p2")  # of `distortion_params`
_PINHOLE_MODELS = ("OPENCV", "FULL_OPENCV", "PINHOLE", "SIMPLE_PINHOLE", "RADIAL", "SIMPLE_RADIAL")
_FISHEYE_MODELS = ("OPENCV_FISHEYE", "RADIAL_FISHEYE", "SIMPLE_RADIAL_FISHEYE")
_MODELS = (*_PINHOLE_MODELS, *_FISHEYE_MODELS, "ORTHOPHOTO")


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

    if (model := str(fields.get("camera_model") or "PINHOLE").strip().upper()) not in _MODELS:
        raise unknown("camera_model", model, _MODELS)
    if "transform_matrix" not in fields:
        raise BurnishError("it has no transform_matrix")
    pose = np.eye(4)
    given = finite_array("transform_matrix", fields["transform_matrix"], (4, 4), (3, 4))
    pose[: len(given)] = given
    width, height = checked_size((fields.get("w", size[0]), fields.get("h", size[1])))
    across, down = focal("x", width), focal("y", height)
    across = across or down or height / 2 / math.tan(math.radians(fov) / 2)
    k = np.array([[across, 0, number("cx", width / 2)], [0, down or across, number("cy", height / 2)], [0, 0, 1]])
    named = {key: value for key in OPENCV_ORDER if (value := number(key, 0))}
    if model == "ORTHOPHOTO":
        if named or not np.allclose((k[1, 1], k[0, 2], k[1, 2]), (across, width / 2, height / 2)):
            raise BurnishError("an ORTHOPHOTO camera must be centred, with square pixels and no distortion")
        return Camera(pose, height=height / across, size=(width, height))
    return Camera(pose, k=k, size=(width, height), **_distortion(fields, model, named))


def _distortion(fields: dict[str, Any], model: str, named: dict[str, float]) -> dict[str, Any]:
    """A camera's keywords for the coefficients that are `named` and not 0, or listed in `distortion_params`."""
    if fields.get("distortion_params") is not None:
        numbers = finite_array(f"distortion_params ({' '.join(_NERFSTUDIO_ORDER)})", fields["distortion_params"], (6,))
        listed = {key: value for key, value in zip(_NERFSTUDIO_ORDER, numbers.tolist(), strict=True) if value}
        if named and named != listed:
            raise BurnishError(f"distortion_params and {', '.join(named)} disagree; give only one of them")
        named = listed
    is_fisheye = model in _FISHEYE_MODELS or fields.get("is_fisheye") is True  # the second is instant-ngp's
    order = FISHEYE_ORDER if is_fisheye else OPENCV_ORDER if model == "FULL_OPENCV" else OPENCV_ORDER[:5]
    if others := sorted(named.keys() - order):  # nerfstudio's k4 is a higher power of the radius, and OpenCV's is not
        cure = "" if is_fisheye else ", or camera_model to FULL_OPENCV if they are OpenCV's"
        raise BurnishError(f"this lens has only {', '.join(order)}: set {', '.join(others)} to 0{cure}")
    if not (named or is_fisheye):
        return {}
    return {"distortion": [named.get(key, 0.0) for key in order], "fisheye": is_fisheye}
