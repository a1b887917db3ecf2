"""A camera as lens.wgsl reads it, which turns pixels into rays."""

from collections.abc import Sequence

import numpy as np

from burnish.scene import Camera
from burnish.scene.distortion import widest_angle
from burnish.wgsl import Parts, Struct, constants

LENS = Struct(
    "Lens",
    axes="mat3x3f",  # the camera's right, down and forward in the world
    eye="vec3f",
    kind="u32",
    image_x="vec3f",  # the rows of K's inverse
    radius="f32",  # of the aperture
    image_y="vec3f",
    focus="f32",
    gains="vec4f",  # k1 to k3 of the standard model, or k1 to k4 of the fisheye
    divisors="vec3f",  # k4 to k6 of the standard model
    widest_angle="f32",
    tangential="vec2f",
    near="f32",
    far="f32",
)
_KINDS = {"LENS_PINHOLE": 0, "LENS_ORTHOGRAPHIC": 1, "LENS_DISTORTED": 2, "LENS_FISHEYE": 3}
_NO_LIMIT = 1e30


def lens_parts(may_distort: bool) -> Parts:
    """For `wgsl.assemble`. Shaders that never meet distortion are quicker without it."""
    return constants(LENS_MAY_DISTORT=may_distort, **_KINDS), LENS.wgsl, "rendering/lens.wgsl"


def pack_lenses(cameras: Sequence[Camera], size: tuple[int, int], origin: np.ndarray) -> np.ndarray:
    """A record for each camera's picture of this size, with positions relative to `origin`."""
    poses = np.array([camera.world_from_camera for camera in cameras])
    inverses = np.linalg.inv([camera.intrinsics(size) for camera in cameras])
    lenses = LENS.pack(
        len(cameras),
        axes=poses[:, :3, :3] * (1, -1, -1),
        eye=poses[:, :3, 3] - origin,
        kind=[_KINDS["LENS_ORTHOGRAPHIC" if camera.is_orthographic else "LENS_PINHOLE"] for camera in cameras],
        image_x=inverses[:, 0],
        image_y=inverses[:, 1],
        radius=[camera.aperture / 2 for camera in cameras],
        focus=[camera.focus or 1 for camera in cameras],
        near=[camera.near or 0 for camera in cameras],
        far=[min(camera.far or _NO_LIMIT, _NO_LIMIT) for camera in cameras],
    )
    for lens, camera in zip(lenses, cameras, strict=True):
        if camera.distortion is not None and camera.k is not None and camera.size is not None:
            lens["widest_angle"] = widest_angle(camera.k, camera.size, camera.distortion, camera.fisheye)
            if camera.fisheye:
                lens["kind"], lens["gains"] = _KINDS["LENS_FISHEYE"], camera.distortion
            else:
                k1, k2, p1, p2, k3, *divisors = (*camera.distortion, 0, 0, 0, 0)[:8]
                lens["kind"], lens["gains"] = _KINDS["LENS_DISTORTED"], (k1, k2, k3, 0)
                lens["divisors"], lens["tangential"] = divisors, (p1, p2)
    return lenses
