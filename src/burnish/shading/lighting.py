"""A scene's lamps and environment on the device."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from burnish.errors import BurnishError
from burnish.gpu import Device, Table
from burnish.ibl import MAX_SOURCES, BrightSource, EnvironmentLight
from burnish.scene import Scene
from burnish.scene.lights import DirectionalLight, HemisphereLight, Light, PointLight, SpotLight
from burnish.shading.cells import DEPTH, TREE_TEXELS, cell_tree
from burnish.wgsl import Snippet, Struct, constants

MAX_LAMPS = 1024

_FEW_LAMPS = 3  # up to here, each count gets its own shader
_LAMP = Struct(
    "Lamp",
    position="vec3f",
    inverse_range="f32",  # negative for a directional light
    color="vec3f",
    cone_scale="f32",
    direction="vec3f",
    cone_offset="f32",
)
_LAMP_SET = Struct(
    "LampSet",
    sky="vec3f",
    count="u32",
    ground="vec3f",
    masked_sky="vec3f",
    masked_ground="vec3f",
    main=_LAMP,
    lamps=(_LAMP, MAX_LAMPS),
)


@dataclass(frozen=True)
class LightingKey:
    """What the lighting asks of a shader."""

    lamps: int  # counted up to one past _FEW_LAMPS
    has_hemisphere: bool
    has_environment: bool
    high_quality: bool
    environment_parts: tuple[str | Snippet, ...]

    def parts(self) -> tuple[str | Snippet, ...]:
        numbers = constants(
            LAMPS_COUNTED=self.lamps,
            HAS_MANY_LAMPS=self.lamps > _FEW_LAMPS,
            HAS_HEMISPHERE=self.has_hemisphere,
            HAS_ENVIRONMENT=self.has_environment,
            HIGH_QUALITY=self.high_quality,
            CELL_DEPTH=DEPTH,
        )
        return numbers, _LAMP.wgsl, _LAMP_SET.wgsl, *self.environment_parts


class Lighting:
    """`key` and `resources` are valid after the first `update`. Without an environment they give a black one."""

    key: LightingKey

    def __init__(self, device: Device) -> None:
        self.lamps: list[Light] = []
        self.environment: EnvironmentLight | None = None
        self.resources: dict[str, Any] = {}
        self._device = device
        self._environment_light = EnvironmentLight(device)
        self._buffer = device.uniform(_LAMP_SET.dtype.itemsize)
        self._cells = Table(device, MAX_SOURCES * TREE_TEXELS)
        self._divided: list[BrightSource] = []
        self._written = b""

    def expect(self, scene: Scene) -> None:
        """Start on the work that needs no device, while the caller does other things before `update`."""
        self._environment_light.expect(scene.environment)

    def update(self, scene: Scene, origin: np.ndarray, high_quality: bool = False) -> None:
        """Upload what changed, with positions relative to `origin`."""
        hemispheres = [light for light in scene.lights if isinstance(light, HemisphereLight)]
        self._write_lamps(
            [light for light in scene.lights if not isinstance(light, HemisphereLight)], hemispheres, origin
        )
        light = self._environment_light
        light.update(scene.environment)
        self.environment = None if scene.environment is None else light

        counted = min(len(self.lamps), _FEW_LAMPS + 1)
        self.key = LightingKey(counted, bool(hemispheres), scene.environment is not None, high_quality, light.parts)
        self.resources = {"lamp_set": self._buffer, "source_cells": self._cells.view, **light.resources}

    def divide_sources(self) -> None:
        """After `update`, write the cells that integrated models read. Other models are spared the work."""
        sources = self._environment_light.sources
        if sources is not self._divided:
            for index, source in enumerate(sources):
                self._cells.write(cell_tree(source), index * TREE_TEXELS)
            self._divided = sources

    def _write_lamps(self, lamps: list[Light], hemispheres: list[HemisphereLight], origin: np.ndarray) -> None:
        if len(lamps) > MAX_LAMPS:
            raise BurnishError(f"the scene has {len(lamps):,} lights; the limit is {MAX_LAMPS:,}")
        record = _LAMP_SET.pack(count=len(lamps))
        for light in hemispheres:
            prefix = "masked_" if light.mask_direct else ""
            record[f"{prefix}sky"] += np.multiply(light.sky, light.intensity)
            record[f"{prefix}ground"] += np.multiply(light.ground, light.intensity)
        for index, lamp in enumerate(lamps):
            record["lamps"][0, index] = _lamp_fields(lamp, origin)
        record["main"] = record["lamps"][0, _main_lamp(lamps)]
        used = record.view(np.uint8)[: _LAMP_SET.offsets["lamps"] + len(lamps) * _LAMP.dtype.itemsize]
        if used.tobytes() != self._written:
            self._device.write(self._buffer, used)
        self.lamps, self._written = lamps, used.tobytes()


def _main_lamp(lamps: list[Light]) -> int:
    """The brightest directional light, or else the first lamp."""
    suns = {i: lamp.intensity * max(lamp.color) for i, lamp in enumerate(lamps) if isinstance(lamp, DirectionalLight)}
    return max(suns, key=suns.__getitem__, default=0)


def _lamp_fields(lamp: Light, origin: np.ndarray) -> tuple[Any, ...]:
    if not isinstance(lamp, DirectionalLight | PointLight):
        raise BurnishError(f"a scene's lights must be Burnish's own kinds, not {lamp!r:.60}")
    color = np.multiply(lamp.color, lamp.intensity)
    if isinstance(lamp, DirectionalLight):
        return 0, -1, color, 0, _unit(lamp.direction), 1
    place = np.subtract(lamp.position, origin), 1 / lamp.range if lamp.range else 0
    if not isinstance(lamp, SpotLight):
        return *place, color, 0, 0, 1
    inner, outer = math.cos(math.radians(lamp.inner_angle)), math.cos(math.radians(lamp.outer_angle))
    scale = 1 / max(inner - outer, 1e-5)  # equal angles give a hard edge
    return *place, color, scale, _unit(lamp.direction), -outer * scale


def _unit(vector: tuple[float, float, float]) -> np.ndarray:
    return np.divide(vector, math.hypot(*vector))
