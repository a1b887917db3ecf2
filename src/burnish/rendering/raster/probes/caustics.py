"""Aim beams of photons from a scene's small lights at its mirrors and its solid glass. caustics.wgsl traces them."""

from dataclasses import dataclass

import numpy as np

from burnish.rendering.gpu_scene import MASKS, GpuScene
from burnish.rendering.gpu_scene.extent import power_of_two
from burnish.scene import DirectionalLight
from burnish.shading.lighting import MOST_SHADOWED_LAMPS
from burnish.wgsl import Struct

FOCUSING_RADIUS = 0.15  # radians. A wider source draws no caustic that is worth its noise.

_MOST_BEAMS = 256
_GROUP = 64
_STEPS = 1 << 14  # of the integers that probes sum, in the light that the brightest beam starts with

BEAM = Struct("PhotonBeam", centre="vec3f", radius="f32", instance="u32", is_lamp="u32", light="u32")
BEAMS = Struct("Beams", photons="u32", beams=(BEAM, _MOST_BEAMS))


@dataclass(frozen=True)
class Beams:
    record: np.ndarray  # a BEAMS
    groups: tuple[int, int, int]
    step: float  # the light that 1 stands for in a probe's sum


def focusing_instances(scene: GpuScene) -> np.ndarray:
    """The mirrors and the solid glass, the largest octave of size first."""
    is_metal = np.array([getattr(each, "metallic", 0) > 0.5 for each in scene.distinct_materials])
    is_mirror = (is_metal & scene.materials.is_mirror)[scene.material_of]
    instances = np.flatnonzero(is_mirror | (scene.masks & MASKS["MASK_VOLUME"] > 0))
    return instances[np.argsort(-np.log2(scene.sizes[instances] + 1e-30).round(), kind="stable")]


def beams_for(scene: GpuScene, instances: np.ndarray, photons: int) -> Beams | None:
    """None if no light is small enough, or if nothing else could catch a photon."""
    sources = scene.lighting.environment_light.sources
    lamps = [lamp for lamp in scene.lighting.lamps if lamp.shadows][:MOST_SHADOWED_LAMPS]
    lights = [(0, index) for index, source in enumerate(sources) if source.radius < FOCUSING_RADIUS]
    strengths = [sources[index].irradiance.max() for _, index in lights]
    lights += [(1, index) for index in range(len(lamps))]
    if not (lights and len(instances) and len(scene.sizes) > 1):
        return None
    instances = instances[: _MOST_BEAMS // len(lights)]
    size = scene.sizes[instances[0]]
    strengths += [each.intensity / (1 if isinstance(each, DirectionalLight) else 16 * size**2) for each in lamps]
    each_instance, (is_lamp, light) = np.tile(instances, len(lights)), np.repeat(lights, len(instances), 0).T
    boxes, count = scene.boxes[each_instance], len(each_instance)
    beams = BEAM.pack(
        count,
        centre=boxes.mean(1),
        radius=scene.sizes[each_instance] / 2,
        instance=each_instance,
        is_lamp=is_lamp,
        light=light,
    )
    groups = max(photons // (count * _GROUP), 4)
    step = power_of_two(max(*strengths, 1e-20)) / _STEPS
    return Beams(BEAMS.pack(photons=groups * _GROUP, beams=beams), (groups, count, 1), step)
