"""The lights (KHR_lights_punctual) and cameras that nodes carry. A node's scale changes neither."""

import math
from typing import Any

import numpy as np

from burnish.errors import BurnishError, unknown
from burnish.formats.gltf import schema
from burnish.formats.gltf.pointers import Animated
from burnish.parameters import parameters_of
from burnish.scene import Camera, DirectionalLight, Light, PointLight, SpotLight
from burnish.scene.placing import moved_settings, rigid

_LIGHTS = {"directional": DirectionalLight, "point": PointLight, "spot": SpotLight}
_SPATIAL = {"position": (0.0, 0.0, 0.0), "direction": (0.0, 0.0, -1.0)}


def placed_light(light: schema.Light, world: np.ndarray, moves: bool) -> Light:
    if light.type not in _LIGHTS:
        raise unknown("light type", light.type, _LIGHTS)
    if light.type != "point" and not moves and not world[:3, 2].any():
        raise BurnishError("its node is scaled to nothing")
    return _LIGHTS[light.type](**light_settings(light), **moved_settings(light_in_node(light), world))


def light_in_node(light: schema.Light) -> dict[str, Any]:
    return {name: value for name, value in _SPATIAL.items() if name in parameters_of(_LIGHTS[light.type])}


def light_settings(light: schema.Light) -> dict[str, Any]:
    """Lux and candela are taken as they are: Burnish's intensities are in the same ratio to radiance."""
    settings: dict[str, Any] = {"color": light.color[:3], "intensity": light.intensity}
    if light.type != "directional":
        settings["range"] = light.range if 0 < light.range < 1e30 else 0.0
    if light.type == "spot":
        outer = min(math.degrees(light.spot.outer_cone_angle), 90)
        settings |= {"inner_angle": min(math.degrees(light.spot.inner_cone_angle), outer), "outer_angle": outer}
    return settings


def posed_light(animated: Animated, names: tuple[str, ...], values: list[float]) -> dict[str, Any]:
    """A cubic overshoots its keys, so values are clamped."""
    settings = light_settings(animated.at(values))
    return {name: parameters_of(SpotLight)[name].clamped(settings[name]) for name in names}


def placed_camera(camera: schema.Camera, world: np.ndarray, node_name: str) -> Camera:
    return Camera(rigid(world), name=camera.name or node_name, **lens_settings(camera))


def lens_settings(camera: schema.Camera) -> dict[str, Any]:
    """The vertical extent is kept, and the picture's size decides the horizontal one."""
    is_orthographic = camera.type == "orthographic"
    lens = camera.orthographic if is_orthographic else camera.perspective
    extent = {"height": 2 * abs(lens.ymag)} if is_orthographic else {"fov": math.degrees(lens.yfov)}
    return {"near": lens.znear, "far": lens.zfar or None, **extent}


def posed_lens(animated: Animated, values: list[float]) -> dict[str, Any]:
    return lens_settings(animated.at(values))
