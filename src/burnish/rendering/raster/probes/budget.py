"""How many probes and rays a bake may use."""

from dataclasses import dataclass, replace

import numpy as np

from burnish.rendering.gpu_scene import MASKS, GpuScene
from burnish.rendering.options import Quality
from burnish.scene import DirectionalLight

_OUTSHINES = 2  # an emitter that is this many times as bright as a lit white surface gets rays of its own


@dataclass(frozen=True)
class Budget:
    probes: int  # on all objects together
    floor_probes: int
    rays: int  # over each probe's hemisphere
    enclosed_rays: int  # for a probe indoors, where a few bright directions bring all the light
    source_rays: int  # toward the environment's sources together, and as many toward area lights and toward emitters
    sweeps: int  # of radiosity; each adds a bounce to an estimate of all of them
    smoothings: int  # for probes indoors, in pairs, beyond the passes that all get


_DRAFT = Budget(probes=5000, floor_probes=4000, rays=16, enclosed_rays=48, source_rays=16, sweeps=1, smoothings=1)
_DEFAULT = Budget(probes=14000, floor_probes=11000, rays=32, enclosed_rays=160, source_rays=24, sweeps=2, smoothings=1)
_HIGH = Budget(probes=50000, floor_probes=40000, rays=64, enclosed_rays=192, source_rays=48, sweeps=3, smoothings=3)


def budget_for(scene: GpuScene, quality: Quality, has_bright_emitters: bool) -> Budget | None:
    """None where probes would add nothing, or where `draft` can do without them."""
    if not quality.occlusion:
        return _DRAFT if has_bright_emitters else None
    lighting, budget = scene.lighting, _HIGH if quality.is_high else _DEFAULT
    if has_bright_emitters or lighting.environment is not None or lighting.areas:
        return budget
    if not lighting.lamps:
        return None
    # Lamps have shadow maps, and their bounced light is smooth. Only the tint under glass needs detail.
    has_glass = (scene.masks & MASKS["MASK_GLASS"]).any()
    return budget if has_glass else replace(budget, probes=budget.probes // 4, floor_probes=budget.floor_probes // 4)


def brightest_emission(scene: GpuScene) -> float:
    glowing = [each for each in scene.distinct_materials if "emissive" in each.values and not each.values.get("unlit")]
    return max((np.max(each.emissive) * each.emissive_strength for each in glowing), default=0.0)


def outshines_the_light(scene: GpuScene, emission: float) -> bool:
    """Dimmer emitters are left to the rays over each hemisphere, which find them well enough."""
    lighting = scene.lighting
    suns = sum(lamp.intensity * max(lamp.color) for lamp in lighting.lamps if isinstance(lamp, DirectionalLight))
    return emission > _OUTSHINES * (lighting.environment_light.brightness + suns / np.pi)
