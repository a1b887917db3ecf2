"""Lamps and area lights in light trees, for the path tracer. lamps.wgsl samples them."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from burnish.color import LUMINANCE
from burnish.gpu import Heap
from burnish.rendering.emitters.tree import TREE, LightTree
from burnish.scene.lights import AreaLight, DirectionalLight, Light, PointLight, SpotLight
from burnish.wgsl import Struct, constants

LAMP = Struct(
    "TracedLamp",
    position="vec3f",
    radius="f32",
    color="vec3f",  # the radiant intensity of a bulb, or the radiance of a rectangle
    inverse_range="f32",
    direction="vec3f",
    cone_scale="f32",
    across="vec3f",  # half of a rectangle's width; zero for a bulb
    cone_offset="f32",
    down="vec3f",
    casts_shadows="bool",
)
LAMP_GROUP = Struct("LampGroup", tree=TREE, records="u32")
PARTS = (
    constants(TRACED_LAMP_TEXELS=LAMP.texels),
    LAMP.wgsl,
    LAMP_GROUP.wgsl,
    LAMP.loader("load_traced_lamp", "emitter_texel({})"),
    "rendering/emitters/lamps.wgsl",
)


class LampGroup:
    """The directional lights among `lights`, or else those that have a place, relative to `origin`.

    A directional light is stored as a bulb at a distance of 1, and is always looked at from zero.
    """

    def __init__(self, heap: Heap, lights: Sequence[Light], origin: np.ndarray, is_distant: bool) -> None:
        kinds = DirectionalLight if is_distant else PointLight | AreaLight
        lamps = [light for light in lights if isinstance(light, kinds) and light.intensity * max(light.color) > 0]
        self.count, self.has_size, self.record = len(lamps), False, LAMP_GROUP.pack()
        if not lamps:
            return
        records = LAMP.pack(len(lamps), cone_offset=1)
        for record, lamp in zip(records, lamps, strict=True):
            for name, value in _fields(lamp, origin).items():
                record[name] = value
        across, down = (np.linalg.norm(records[name].astype(float), axis=1) for name in ("across", "down"))
        radii = records["radius"] + np.hypot(across, down)
        # The tree takes a quarter of the intensity of what shines all round, as is right for a glowing ball.
        intensities = records["color"] @ LUMINANCE * np.where(across > 0, 4 * across * down, 4)
        tree = LightTree(records["position"].astype(float), radii, intensities, records["direction"])
        self._spans = heap.store(tree.texels()), heap.store(records)
        self.has_size = bool(radii.any())
        self.record = LAMP_GROUP.pack(tree=tree.record(self._spans[0].first), records=self._spans[1].first)


def _fields(lamp: Any, origin: np.ndarray) -> dict[str, Any]:
    fields = {"color": np.minimum(np.multiply(lamp.color, lamp.intensity), 1e30), "casts_shadows": lamp.shadows}
    if isinstance(lamp, DirectionalLight):
        return fields | {"position": -_unit(lamp.direction), "radius": math.sin(math.radians(lamp.radius))}
    fields["position"] = np.subtract(lamp.position, origin)
    if isinstance(lamp, AreaLight):
        across, down = lamp.half_sides()
        return fields | {"direction": _unit(lamp.direction), "across": across, "down": down}
    fields |= {"radius": lamp.radius, "inverse_range": 1 / lamp.range if lamp.range else 0}
    if isinstance(lamp, SpotLight):
        inner, outer = math.cos(math.radians(lamp.inner_angle)), math.cos(math.radians(lamp.outer_angle))
        scale = 1 / max(inner - outer, 1e-5)  # equal angles give a hard edge
        fields |= {"direction": _unit(lamp.direction), "cone_scale": scale, "cone_offset": -outer * scale}
    return fields


def _unit(vector: tuple[float, float, float]) -> np.ndarray:
    return np.divide(vector, math.hypot(*vector))
