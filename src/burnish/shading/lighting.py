"""A scene's lamps and environment on the device."""

import math
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from burnish.errors import BurnishError, BurnishWarning
from burnish.gpu import AssetCache, Device
from burnish.ibl import ENVIRONMENT_PARTS, EnvironmentLight
from burnish.scene import Environment
from burnish.scene.lights import AreaLight, DirectionalLight, HemisphereLight, Light, PointLight, SpotLight
from burnish.wgsl import Parts, Struct, constants

MAX_LAMPS = 1024
MOST_SHADOWED_LAMPS = 12

_FEW_LAMPS = 3  # up to here, each count gets its own shader
_MOST_UNROLLED = 32  # turns of a loop, by Mesa
_LAMP = Struct(
    "Lamp",
    position="vec3f",
    inverse_range="f32",  # negative for a directional light
    color="vec3f",
    cone_scale="f32",
    direction="vec3f",
    cone_offset="f32",
)
_AREA_LAMP = Struct("AreaLamp", centre="vec3f", casts_shadows="u32", across="vec3f", up="vec3f", radiance="vec3f")
_LAMP_SET = Struct(
    "LampSet",
    sky="vec3f",
    count="u32",
    ground="vec3f",
    area_count="u32",
    masked_sky="vec3f",
    shadowed_count="u32",  # the first so many lamps cast shadows
    masked_ground="vec3f",
    main=_LAMP,
    lamps=(_LAMP, MAX_LAMPS),
)

Lamp = DirectionalLight | PointLight


@dataclass(frozen=True)
class LightingKey:
    """What the lighting asks of a shader."""

    lamps: int = _FEW_LAMPS + 1  # counted up to one past _FEW_LAMPS
    has_areas: bool = True
    has_hemisphere: bool = True
    has_environment: bool = True
    high_quality: bool = False
    sources: int | None = None  # of the environment, for a shader that is to serve only that many
    fixed_lamps: int = 0  # and likewise, where these are not 0
    fixed_areas: int = 0

    def parts(self) -> Parts:
        numbers = constants(
            MAX_LAMPS=MAX_LAMPS,
            LAMPS_COUNTED=self.lamps,
            HAS_MANY_LAMPS=self.lamps > _FEW_LAMPS,
            HAS_AREA_LAMPS=self.has_areas,
            HAS_HEMISPHERE=self.has_hemisphere,
            HAS_ENVIRONMENT=self.has_environment,
            HAS_COUNTED_SOURCES=self.sources is not None,
            SOURCES_COUNTED=self.sources or 0,
            FIXED_LAMPS=self.fixed_lamps,
            FIXED_AREAS=self.fixed_areas,
            HIGH_QUALITY=self.high_quality,
        )
        return numbers, _LAMP.wgsl, _AREA_LAMP.wgsl, _LAMP_SET.wgsl, *ENVIRONMENT_PARTS, "shading/lamps.wgsl"


class Lighting:
    """It starts dark. `lamps` are in the order in which shaders count them: those that cast shadows come first."""

    def __init__(self, device: Device, cache: AssetCache) -> None:
        self._device = device
        self.lamps: list[Lamp] = []
        self.areas: list[AreaLight] = []
        self.hemispheres: list[HemisphereLight] = []
        self.environment: Environment | None = None
        self.environment_light = EnvironmentLight(device, cache)
        self._source_counts: set[int] = set()
        self._lamp_set = device.uniform(_LAMP_SET.dtype.itemsize)
        self._area_lamps = device.uniform(MAX_LAMPS * _AREA_LAMP.dtype.itemsize)

    @property
    def key(self) -> LightingKey:
        counted = min(len(self.lamps), _FEW_LAMPS + 1)
        return LightingKey(counted, bool(self.areas), bool(self.hemispheres), self.environment is not None)

    @property
    def fixed_key(self) -> LightingKey:
        """For a shader in which no uniform ends a loop over lights that is short enough to be unrolled."""
        lamps, areas = (len(each) * (len(each) <= _MOST_UNROLLED) for each in (self.lamps, self.areas))
        return replace(self.key, sources=len(self.environment_light.sources), fixed_lamps=lamps, fixed_areas=areas)

    @property
    def steady_source_count(self) -> int | None:
        """The environment's sources, for as long as every environment so far has had that many."""
        return len(self.environment_light.sources) if len(self._source_counts) <= 1 else None

    @property
    def resources(self) -> dict[str, Any]:
        return {"lamp_set": self._lamp_set, "area_lamps": self._area_lamps, **self.environment_light.resources}

    def set_environment(self, environment: Environment | None) -> None:
        self.environment_light.update(environment)
        self.environment = environment
        if environment is not None:
            self._source_counts.add(len(self.environment_light.sources))

    def set_lights(self, lights: Sequence[Light], origin: np.ndarray) -> None:
        """Upload them, with positions relative to `origin`."""
        for light in lights:
            if not isinstance(light, Lamp | AreaLight | HemisphereLight):
                raise BurnishError(f"a scene's lights must be Burnish's own kinds, not {light!r:.60}")
        hemispheres = [light for light in lights if isinstance(light, HemisphereLight)]
        if (count := len(lights) - len(hemispheres)) > MAX_LAMPS:
            raise BurnishError(f"the scene has {count:,} lights; the limit is {MAX_LAMPS:,}")
        self.lamps = _in_shadow_order([light for light in lights if isinstance(light, Lamp)])
        self.areas, self.hemispheres = [light for light in lights if isinstance(light, AreaLight)], hemispheres
        self._write_lamps(origin)
        if self.areas:
            self._write_areas(origin)

    def shadowed_lamps(self) -> list[Lamp]:
        """The lamps that get shadow maps."""
        wanting = [lamp for lamp in self.lamps if lamp.shadows]
        if (shining := sum(_strength(lamp) > 0 for lamp in wanting)) > MOST_SHADOWED_LAMPS:
            message = f"{shining} lights ask for shadows; the {MOST_SHADOWED_LAMPS} strongest get them"
            warnings.warn(message, BurnishWarning, stacklevel=2)
        return wanting[:MOST_SHADOWED_LAMPS]

    def _write_lamps(self, origin: np.ndarray) -> None:
        shadowed = sum(lamp.shadows for lamp in self.lamps)
        record = _LAMP_SET.pack(count=len(self.lamps), area_count=len(self.areas), shadowed_count=shadowed)
        for light in self.hemispheres:
            prefix = "masked_" if light.mask_direct else ""
            record[f"{prefix}sky"] += np.multiply(light.sky, light.intensity)
            record[f"{prefix}ground"] += np.multiply(light.ground, light.intensity)
        for index, lamp in enumerate(self.lamps):
            record["lamps"][0, index] = _lamp_fields(lamp, origin)
        record["main"] = record["lamps"][0, _main_lamp(self.lamps)]
        used = _LAMP_SET.offsets["lamps"] + len(self.lamps) * _LAMP.dtype.itemsize
        self._device.write(self._lamp_set, record.view(np.uint8)[:used])

    def _write_areas(self, origin: np.ndarray) -> None:
        sides = np.array([light.half_sides() for light in self.areas])
        records = _AREA_LAMP.pack(
            len(self.areas),
            centre=[light.position - origin for light in self.areas],
            casts_shadows=[light.shadows for light in self.areas],
            across=sides[:, 0],
            up=sides[:, 1],
            radiance=[np.multiply(light.color, light.intensity) for light in self.areas],
        )
        self._device.write(self._area_lamps, records)


def _strength(lamp: Lamp) -> float:
    return lamp.intensity * max(lamp.color)


def _in_shadow_order(lamps: list[Lamp]) -> list[Lamp]:
    wanting = [lamp for lamp in lamps if lamp.shadows]
    if len(wanting) > MOST_SHADOWED_LAMPS:
        wanting.sort(key=_strength, reverse=True)
    return wanting + [lamp for lamp in lamps if not lamp.shadows]


def _main_lamp(lamps: list[Lamp]) -> int:
    """The brightest directional light, or else the first lamp."""
    suns = {index: _strength(lamp) for index, lamp in enumerate(lamps) if isinstance(lamp, DirectionalLight)}
    return max(suns, key=suns.__getitem__, default=0)


def _lamp_fields(lamp: Lamp, origin: np.ndarray) -> tuple[Any, ...]:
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
