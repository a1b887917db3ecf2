"""Choose which lights get shadow maps, keep the maps and the occlusion bake current, and give shaders both."""

import dataclasses
import math
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np

from burnish.color import LUMINANCE
from burnish.errors import BurnishWarning
from burnish.gpu import Device
from burnish.rendering.gpu_scene import GpuScene
from burnish.rendering.options import Quality
from burnish.rendering.raster import probes as occlusion
from burnish.rendering.raster.shadows import maps
from burnish.rendering.raster.shadows.fitting import Projection, fit_directional, fit_point
from burnish.scene import DirectionalLight, Scene, SpotLight
from burnish.shading import Lighting
from burnish.wgsl import Snippet

MOST_SHADOWED_LAMPS = 12

_MOST_SUNS = maps.MOST_MAPS - MOST_SHADOWED_LAMPS
_WIDEST_SUN = math.radians(3)  # a wider source's shadow is soft enough for the occlusion bake
_FAINTEST_SUN = 0.03  # of all the sources' light
_ATLAS_TEXELS = 1 << 25

Parts = tuple[str | Snippet, ...]


class Surroundings:
    """`parts` defines the functions of shading/unblocked.wgsl, and `look_up_shadows`, which a pass calls first."""

    NONE: Parts = ("shading/unblocked.wgsl", Snippet("fn look_up_shadows(surface: Surface) {}"))

    def __init__(self, device: Device, stage: GpuScene, lighting: Lighting, quality: Quality) -> None:
        self._device, self._stage, self._lighting, self._quality = device, stage, lighting, quality
        self.parts = self.NONE
        self._maps = maps.ShadowMaps(device, stage)
        self._baked: occlusion.Occlusion | None = None
        self._maps_state: Any = None
        self._baked_state: Any = None

    @property
    def resources(self) -> dict[str, Any]:
        return self._maps.resources | (self._baked.resources if self._baked else {})

    def update(self, scene: Scene) -> None:
        stage, environment = self._stage, self._lighting.environment
        lamps = _shadowed_lamps(self._lighting.lamps)
        suns = _suns(environment.sources, is_baked=self._quality.occlusion) if environment else {}
        lights = [*map(_placement, lamps.values()), *(sun.direction.tolist() for sun in suns.values())]
        cut_outs = stage.look_revision if any(draw.cut_by for draw in stage.draw_list.draws) else None
        if (state := (stage.shape_revision, cut_outs, lights)) != self._maps_state:
            self._maps_state = None
            self._projections = self._fit(list(lamps.values()), [sun.direction for sun in suns.values()])
            self._maps.draw(self._projections, (stage.shape_revision, cut_outs))
            self._maps_state = state
        self._update_bake(scene)
        self.parts = _parts(list(lamps), list(suns), self._projections, self._baked)

    def _fit(self, lamps: list[Any], suns: list[np.ndarray]) -> list[Projection]:
        stage, size = self._stage, self._quality.shadow_size
        largest = self._device.limits["max-texture-dimension-2d"]
        while True:
            projections = [_fit_lamp(lamp, stage, size) for lamp in lamps]
            projections += [fit_directional(sun, stage.focus, stage.hull, size // 2) for sun in suns]
            texels = sum(len(each.clip_from_world) * each.size**2 for each in projections)
            if texels <= min(_ATLAS_TEXELS, largest**2 // 2):
                return projections
            size //= 2

    def _update_bake(self, scene: Scene) -> None:
        stage, light, sky = self._stage, self._lighting.environment, scene.environment
        if light is None or sky is None or not self._quality.occlusion:
            self._baked = self._baked_state = None
            return
        state = (stage.shape_revision, stage.look_revision, id(sky.pixels), sky.intensity, sky.rotation)
        if state == self._baked_state:
            return
        self._baked = self._baked_state = None
        of = stage.material_of
        blocks = ~np.array([variant.transmits for variant in stage.materials.variants])[of]
        blocks[-1] &= not stage.has_ground
        self._baked = occlusion.Occlusion(
            self._device,
            meshes=stage.meshes,
            transforms=stage.transforms,
            materials=[stage.distinct_materials[index] for index in of.tolist()],
            albedo=stage.materials.mean_albedo[of],
            emission=stage.materials.mean_emission[of],
            blocks=blocks,
            backdrop=stage.backdrop,
            environment=light,
            high_quality=self._quality.is_high,
        )
        self._baked_state, self._baked_pixels = state, sky.pixels  # held, so that no other array takes its id


def _shadowed_lamps(lamps: Sequence[Any]) -> dict[int, Any]:
    wanting = [index for index, lamp in enumerate(lamps) if lamp.shadows and lamp.intensity * max(lamp.color) > 0]
    if len(wanting) > MOST_SHADOWED_LAMPS:
        message = f"{len(wanting)} lights ask for shadows; the {MOST_SHADOWED_LAMPS} strongest get them"
        warnings.warn(message, BurnishWarning, stacklevel=2)
        wanting.sort(key=lambda index: -lamps[index].intensity * max(lamps[index].color))
    return {index: lamps[index] for index in sorted(wanting[:MOST_SHADOWED_LAMPS])}


def _suns(sources: Sequence[Any], is_baked: bool) -> dict[int, Any]:
    """The environment's sources that get a map. Without a bake, the brightest does whatever its size."""
    powers = [float(source.irradiance @ LUMINANCE) for source in sources]
    chosen = [
        index
        for index, source in enumerate(sources)
        if (source.radius < _WIDEST_SUN or not (is_baked or index)) and powers[index] > _FAINTEST_SUN * sum(powers)
    ]
    return {index: sources[index] for index in chosen[:_MOST_SUNS]}


def _placement(lamp: Any) -> tuple[Any, ...]:
    """All of a lamp that its map depends on."""
    return tuple(value for name, value in dataclasses.asdict(lamp).items() if name not in ("color", "intensity"))


def _fit_lamp(lamp: Any, stage: GpuScene, size: int) -> Projection:
    if isinstance(lamp, DirectionalLight):
        return fit_directional(np.negative(lamp.direction), stage.focus, stage.hull, size)
    cone = (np.array(lamp.direction), math.radians(lamp.outer_angle)) if isinstance(lamp, SpotLight) else None
    return fit_point(lamp.position - stage.origin, cone, stage.focus, stage.hull, size)


def _parts(
    lamps: list[int], suns: list[int], projections: list[Projection], baked: occlusion.Occlusion | None
) -> Parts:
    """Each map is read once for a surface, before the loops over lights, so that lights without one cost nothing."""
    reads, face = [], 0
    for number, projection in enumerate(projections):
        is_cube = str(len(projection.clip_from_world) > 1).lower()
        reads.append(
            f"shadows[{number}] = mapped_visibility(surface, shadow_set.casters[{number}], {face}u, {is_cube});"
        )
        face += len(projection.clip_from_world)

    def chosen(indices: list[int], first: int, otherwise: str) -> str:
        for number, index in enumerate(indices, first):
            otherwise = f"select({otherwise}, shadows[{number}], index == {index}u)"
        return otherwise

    unmapped = "probed_visibility(blocking, index)" if baked else "1.0"
    lines = [
        f"var<private> shadows: array<f32, {max(1, len(projections))}>;",
        f"fn look_up_shadows(surface: Surface) {{ {' '.join(reads)} }}",
        "fn lamp_visibility(surface: Surface, index: u32, toward: vec3f) -> f32 {",
        f"return {chosen(lamps, 0, '1.0')}; }}",
        "fn source_visibility(blocking: Surroundings, surface: Surface, index: u32) -> f32 {",
        f"return {chosen(suns, len(lamps), unmapped)}; }}",
    ]
    surroundings = baked.parts if baked else ("shading/unoccluded.wgsl",)
    return Snippet("\n".join(lines)), *(maps.PARTS if projections else ()), *surroundings
