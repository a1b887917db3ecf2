"""The lights (KHR_lights_punctual) and cameras that nodes carry. A node's scale changes neither."""

import math
from typing import Any

import numpy as np

from burnish.errors import BurnishError, unknown
from burnish.formats.gltf import schema
from burnish.scene import Camera, DirectionalLight, Light, PointLight, SpotLight


def placed_light(light: schema.Light, world: np.ndarray) -> Light:
    """Lux and candela are taken as they are: Burnish's intensities are in the same ratio to radiance."""
    values: dict[str, Any] = {"color": light.color[:3], "intensity": light.intensity}
    if light.type == "directional":
        return DirectionalLight(direction=-_rigid(world)[:3, 2], **values)
    values |= {"position": world[:3, 3], "range": light.range if 0 < light.range < 1e30 else 0.0}
    if light.type == "point":
        return PointLight(**values)
    if light.type != "spot":
        raise unknown("light type", light.type, ("directional", "point", "spot"))
    outer = min(math.degrees(light.spot.outer_cone_angle), 90)
    inner = min(math.degrees(light.spot.inner_cone_angle), outer)
    return SpotLight(direction=-_rigid(world)[:3, 2], inner_angle=inner, outer_angle=outer, **values)


def placed_camera(camera: schema.Camera, world: np.ndarray, node_name: str) -> Camera:
    """The vertical extent is kept, and the picture's size decides the horizontal one."""
    is_orthographic = camera.type == "orthographic"
    lens = camera.orthographic if is_orthographic else camera.perspective
    extent: dict[str, Any] = {"height": 2 * abs(lens.ymag)} if is_orthographic else {"fov": math.degrees(lens.yfov)}
    return Camera(_rigid(world), near=lens.znear, far=lens.zfar or None, name=camera.name or node_name, **extent)


def _rigid(world: np.ndarray) -> np.ndarray:
    """The pose without scale, shear or mirror that looks the same way and has the same up."""
    back = world[:3, 2] / np.linalg.norm(world[:3, 2])
    right = np.cross(world[:3, 1], back)
    right /= np.linalg.norm(right)
    if not np.isfinite(right).all():
        raise BurnishError("its node is scaled to nothing")
    pose = np.eye(4)
    pose[:3] = np.column_stack([right, np.cross(back, right), back, world[:3, 3]])
    return pose
