"""How many probes and rays a bake may use."""

from dataclasses import dataclass, replace

import numpy as np

from burnish.ibl import EnvironmentLight
from burnish.rendering.gpu_scene import MASKS, GpuScene
from burnish.rendering.options import Quality
from burnish.rendering.raster.shadows.maps import WIDEST_SUN
from burnish.scene import DirectionalLight

_NARROW = np.radians(7)
_SHARP_LIGHT = 0.35  # the height weight where light draws sharp patterns far from an object
_OUTSHINES = 2  # an emitter that is this many times as bright as a lit white surface gets rays of its own


@dataclass(frozen=True)
class Budget:
    probes: int  # on all objects together; up to twice as many for detailed ones
    indoor_probes: int  # and where large objects enclose a space
    floor_probes: int
    rays: int  # over each probe's hemisphere
    enclosed_rays: int  # for a probe indoors, where a few bright directions bring all the light
    source_rays: int  # toward the environment's sources together
    area_rays: int  # and toward area lights
    sweeps: int  # of radiosity; each adds a bounce to an estimate of all of them
    smoothings: int  # for probes indoors, in pairs, beyond the passes that all get
    photons: int = 1 << 15  # from small lights, by way of mirrors and solid glass
    height_weight: float = 1.0  # how much an object's height above the floor coarsens the tiles under it

    def indoors(self) -> "Budget":
        """Few rays would misjudge how much of a source a window shows, and most of a room's light has bounced."""
        return replace(self, source_rays=3 * self.source_rays, sweeps=2 * self.sweeps)


_DRAFT = Budget(
    3000, 6000, floor_probes=3000, rays=12, enclosed_rays=48, source_rays=12, area_rays=12, sweeps=1, smoothings=1
)
_DEFAULT = Budget(
    4000, 16000, floor_probes=6000, rays=16, enclosed_rays=112, source_rays=14, area_rays=14, sweeps=2, smoothings=1
)
_HIGH = Budget(
    30000,
    50000,
    floor_probes=30000,
    rays=48,
    enclosed_rays=192,
    source_rays=40,
    area_rays=40,
    sweeps=3,
    smoothings=3,
    photons=1 << 19,
)


def budget_for(scene: GpuScene, quality: Quality, has_bright_emitters: bool) -> Budget | None:
    """None where probes would add nothing, or where `draft` can do without them."""
    if not quality.occlusion:
        return replace(_DRAFT, height_weight=_SHARP_LIGHT) if has_bright_emitters else None
    lighting, budget = scene.lighting, _HIGH if quality.is_high else _DEFAULT
    if has_bright_emitters or lighting.areas:
        return replace(budget, height_weight=_SHARP_LIGHT)
    if (scene.masks & MASKS["MASK_VOLUME"]).any():
        budget = replace(budget, height_weight=_SHARP_LIGHT)
    if lighting.environment is not None:
        return _suited_to(lighting.environment_light, budget)
    if not lighting.lamps:
        return None
    # Lamps have shadow maps, and their bounced light is smooth. Only the tint under glass needs detail.
    has_glass = (scene.masks & MASKS["MASK_GLASS"]).any()
    fewer = {name: getattr(budget, name) // 3 for name in ("probes", "indoor_probes", "floor_probes")}
    return budget if has_glass else replace(budget, **fewer)


def _suited_to(light: EnvironmentLight, budget: Budget) -> Budget:
    """A strong, narrow source casts shadows with fine edges, and leaves the other light less to do."""
    narrow = sum(source.irradiance.max() for source in light.sources if WIDEST_SUN <= source.radius < _NARROW)
    if narrow * light.intensity / np.pi <= 0.4 * light.brightness:
        return budget
    return replace(budget, floor_probes=2 * budget.floor_probes, rays=budget.rays * 5 // 8, height_weight=_SHARP_LIGHT)


def brightest_emission(scene: GpuScene) -> float:
    glowing = [each for each in scene.distinct_materials if "emissive" in each.values and not each.values.get("unlit")]
    return max((np.max(each.emissive) * each.emissive_strength for each in glowing), default=0.0)


def outshines_the_light(scene: GpuScene, emission: float) -> bool:
    """Dimmer emitters are left to the rays over each hemisphere, which find them well enough."""
    lighting = scene.lighting
    suns = sum(lamp.intensity * max(lamp.color) for lamp in lighting.lamps if isinstance(lamp, DirectionalLight))
    return emission > _OUTSHINES * (lighting.environment_light.brightness + suns / np.pi)
