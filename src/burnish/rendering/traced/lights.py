"""All of a scene's light, as lights.wgsl reads it."""

from functools import partial
from typing import Any

import numpy as np

from burnish.ibl import ENVIRONMENT_PARTS
from burnish.rendering.emitters import Emitters, lamps, maps
from burnish.rendering.emitters.lamps import LampGroup
from burnish.rendering.emitters.meshes import HEAP
from burnish.rendering.emitters.sky import SkyWeights
from burnish.rendering.gpu_scene import GpuScene
from burnish.rendering.traced.records import LIGHTS
from burnish.scene.lights import HemisphereLight

PARTS = (*ENVIRONMENT_PARTS, *Emitters.parts, *maps.PARTS, *lamps.PARTS, LIGHTS.wgsl)

# The two halves of multiple importance sampling. Either gives the right picture alone, which the tests check.
STRATEGIES = {"are_sampled": True, "are_met": True}


class Lights:
    """`switches` are the constants that tell a kernel which kinds of light there are."""

    def __init__(self, scene: GpuScene, emitters: Emitters) -> None:
        device, cache = scene.device, scene.cache
        heap, lights, environment = cache.heap(HEAP), scene.snapshot.lights, scene.snapshot.environment
        emitters.update(scene)
        self._emitters, self._scene = emitters, scene
        self._lamps = distant, placed = [
            LampGroup(heap, lights, scene.origin, is_distant) for is_distant in (True, False)
        ]
        record = LIGHTS.pack(distant=distant.record, placed=placed.record, **STRATEGIES)
        for light in lights:
            if isinstance(light, HemisphereLight):
                record["above"] += np.multiply(light.sky, light.intensity)
                record["below"] += np.multiply(light.ground, light.intensity)
        if environment and environment.intensity:
            self._sky = sky = cache.get(environment.pixels, "weights", partial(SkyWeights, heap, environment.pixels))
            if sky.span:
                record["sky_first"], record["sky_depth"] = sky.span.first, sky.depth
                record["sky_irradiance"] = min(sky.irradiance * environment.intensity, 1e30)
        self._uniform = device.uniform(record)
        self.switches = {
            "HAS_ENVIRONMENT": environment is not None,
            "SAMPLES_SKY": bool(record["sky_depth"][0]),
            "HAS_DISTANT_LAMPS": distant.count > 0,
            "HAS_WIDE_DISTANT_LAMPS": distant.has_size,
            "HAS_PLACED_LAMPS": placed.count > 0,
            "HAS_WIDE_PLACED_LAMPS": placed.has_size,
            "HAS_EMITTERS": emitters.count > 0,
            "HAS_EMISSIVE_MAPS": emitters.has_maps,
        }

    @property
    def resources(self) -> dict[str, Any]:
        environment = self._scene.lighting.environment_light.background_resources()
        return {**environment, **self._emitters.resources, "lights": self._uniform}
