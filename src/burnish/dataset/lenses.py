"""A camera's lens, in the terms of a transforms.json, and whether a format can hold it."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from burnish.dataset.conventions import CONVENTIONS
from burnish.errors import BurnishError
from burnish.scene import Camera

OPENCV_ORDER = ("k1", "k2", "p1", "p2", "k3", "k4", "k5", "k6")
FISHEYE_ORDER = ("k1", "k2", "k3", "k4")

# nerfstudio's names, and COLMAP's for the one that nerfstudio lacks.
_MODELS = {"orthographic": "ORTHOPHOTO", "rational": "FULL_OPENCV", "fisheye": "OPENCV_FISHEYE"}
_WORDS = {"distorted": "a lens with distortion", "rational": "a lens with k4 to k6", "fisheye": "a fisheye lens"}


def lens_kind(camera: Camera) -> str:
    """`distorted` has OpenCV's first five coefficients at most, and `rational` has more."""
    if camera.is_orthographic:
        return "orthographic"
    if camera.fisheye:
        return "fisheye"
    numbers = list(coefficients(camera).values())
    return "rational" if any(numbers[5:]) else "distorted" if any(numbers) else "pinhole"


def coefficients(camera: Camera) -> dict[str, float]:
    numbers = () if camera.distortion is None else map(float, camera.distortion)
    return dict(zip(FISHEYE_ORDER if camera.fisheye else OPENCV_ORDER, numbers, strict=False))


def lens_fields(camera: Camera, size: tuple[int, int]) -> dict[str, Any]:
    (fx, _, cx), (_, fy, cy), _ = camera.intrinsics(size).tolist()
    fields = {"fl_x": fx, "fl_y": fy, "cx": cx, "cy": cy, "w": size[0], "h": size[1]}
    kind = lens_kind(camera)
    distortion = {name: value for name, value in coefficients(camera).items() if value}
    return {"camera_model": _MODELS.get(kind, "OPENCV")} | fields | distortion


def check_lenses(format: str, cameras: Sequence[Camera], size: tuple[int, int]) -> None:
    kinds, matrices = set(map(lens_kind, cameras)), np.array([camera.intrinsics(size) for camera in cameras])
    for kind in kinds.difference(CONVENTIONS[format].lenses):
        others = [name for name, conventions in CONVENTIONS.items() if kind in conventions.lenses]
        raise BurnishError(
            f"the {format} format cannot hold {_WORDS.get(kind, 'an orthographic camera')}. Use {', '.join(others)}"
        )
    if matrices[:, 0, 1].any():
        raise BurnishError("no dataset format holds a camera with skew; set K[0, 1] to 0")
    if format == "nerfstudio" and len({_MODELS.get(kind) for kind in kinds}) > 1:
        raise BurnishError("the nerfstudio format holds one camera model, but these cameras mix them. Use webdataset")
    if format not in ("nerf", "trellis"):
        return
    centred = np.tile([[0, 0, size[0] / 2], [0, 0, size[1] / 2], [0, 0, 1]], (len(cameras), 1, 1))
    centred[:, 0, 0] = centred[:, 1, 1] = matrices[0 if format == "nerf" else slice(None), 0, 0]
    if not np.allclose(matrices, centred):
        raise BurnishError(
            f"the {format} format holds {'one' if format == 'nerf' else 'only a'} field of view, centred and with "
            "square pixels, but these cameras' intrinsics vary or differ from that. "
            "Use nerfstudio, colmap or webdataset"
        )
